//! TLS for a host that has certificates of its own, or whose certificate is not checked.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;

use super::certificates::Certificates;

#[expect(deprecated, reason = "ring lacks post-quantum key exchange but builds quickly")]
pub fn provider() -> CryptoProvider {
    crypto::ring::default_provider()
}

pub fn config(certificates: Certificates, is_insecure: bool) -> Result<ClientConfig, Error> {
    let Certificates { authorities, client } = certificates;
    let provider = Arc::new(provider());
    let chains = match is_insecure {
        true => None,
        false => Some(Verifier::new_with_extra_roots(authorities.clone(), provider.clone())?),
    };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(HostVerifier { chains, authorities, provider }));
    match client {
        Some((chain, key)) => builder.with_client_auth_cert(chain, key),
        None => Ok(builder.with_no_client_auth()),
    }
}

#[derive(Debug)]
struct HostVerifier {
    /// `None` takes any certificate.
    chains: Option<Verifier>,
    authorities: Vec<CertificateDer<'static>>,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for HostVerifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(chains) = &self.chains else {
            return Ok(ServerCertVerified::assertion());
        };
        match chains.verify_server_cert(own, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks its certificate as an authority. Docker lets a server show
            // that very certificate; rustls refuses it, after it has checked the dates.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if self.authorities.contains(own) =>
            {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use krmwasm_registry_fixture::self_signed;
    use rustls::pki_types::pem::PemObject;

    use super::*;

    #[test]
    fn a_server_may_show_the_authority_itself_only_for_its_names_and_dates() {
        let folder = tempfile::tempdir().unwrap();
        let make =
            |name| CertificateDer::from_pem_file(self_signed(folder.path(), name, true)?).ok();
        let (Some(own), Some(other)) = (make("own"), make("other")) else { return };
        let (authorities, provider) = (vec![own.clone()], Arc::new(provider()));
        let chains = Verifier::new_with_extra_roots(authorities.clone(), provider.clone()).unwrap();
        let verifier = HostVerifier { chains: Some(chains), authorities, provider };
        let accepts = |shown, name: &'static str, days: u64| {
            let time = Duration::from_secs(UnixTime::now().as_secs() + days * 86_400);
            let (name, time) = (name.try_into().unwrap(), UnixTime::since_unix_epoch(time));
            verifier.verify_server_cert(shown, &[], &name, &[], time).is_ok()
        };
        assert!(accepts(&own, "127.0.0.1", 0));
        assert!(!accepts(&own, "localhost", 0));
        assert!(!accepts(&own, "127.0.0.1", 3));
        assert!(!accepts(&other, "127.0.0.1", 0));
    }
}
