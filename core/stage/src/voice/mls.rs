//! The server's part in MLS. As the external sender it checks key packages and signs proposals, but holds no group key.

use openmls::prelude::tls_codec::{DeserializeBytes, Serialize, VLBytes};
use openmls::prelude::{
    BasicCredential, Ciphersuite, ContentType, ExternalProposal, ExternalSender, GroupId, KeyPackage, KeyPackageIn,
    KeyPackageRef, LeafNodeIndex, MlsMessageIn, ProtocolVersion, SenderExtensionIndex, Welcome,
};
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::{OpenMlsRustCrypto, RustCrypto};

use crate::error::{Result, voice_failure};

const CIPHERSUITE: Ciphersuite = Ciphersuite::MLS_128_DHKEMP256_AES128GCM_SHA256_P256;
const APPEND: u8 = 0;

pub struct Proposer {
    signer: SignatureKeyPair,
    crypto: RustCrypto,
    /// The payload of opcode 25.
    pub credential: Vec<u8>,
}

/// A key package that has passed every check.
pub struct Offer {
    package: KeyPackage,
    pub reference: KeyPackageRef,
}

/// The payload of opcode 28, taken apart.
pub struct Commit<'a> {
    pub epoch: u64,
    pub message: &'a [u8],
    pub welcome: &'a [u8],
    pub welcomed: Vec<KeyPackageRef>,
}

impl Proposer {
    pub fn new() -> Result<Self> {
        let signer = SignatureKeyPair::new(CIPHERSUITE.signature_algorithm()).map_err(voice_failure("make a key"))?;
        let sender = ExternalSender::new(signer.public().into(), BasicCredential::new(vec![0]).into());
        let credential = sender.tls_serialize_detached().map_err(voice_failure("write its credential"))?;
        Ok(Self { signer, crypto: RustCrypto::default(), credential })
    }

    /// Absent unless it is well signed, names `account`, and has DAVE's ciphersuite and lifetime.
    pub fn check(&self, key_package: &[u8], account: u64) -> Option<Offer> {
        let (package, []) = read::<KeyPackageIn>(key_package)? else { return None };
        let package = package.validate(&self.crypto, ProtocolVersion::Mls10).ok()?;
        let sound = package.ciphersuite() == CIPHERSUITE
            && package.leaf_node().credential().serialized_content() == account.to_be_bytes()
            && (package.life_time().not_before(), package.life_time().not_after()) == (0, u64::MAX);
        let reference = package.hash_ref(&self.crypto).ok()?;
        sound.then_some(Offer { package, reference })
    }

    /// The payload of opcode 27.
    pub fn propose(&self, channel: u64, epoch: u64, removed: &[usize], added: &[&Offer]) -> Option<Vec<u8>> {
        let (group, signer, sender) = (|| group_id(channel), &self.signer, SenderExtensionIndex::new(0));
        let removals = removed.iter().map(|leaf| {
            let leaf = LeafNodeIndex::new(u32::try_from(*leaf).ok()?);
            ExternalProposal::new_remove::<OpenMlsRustCrypto>(leaf, group(), epoch.into(), signer, sender).ok()
        });
        let additions = added.iter().map(|offer| {
            let package = offer.package.clone();
            ExternalProposal::new_add::<OpenMlsRustCrypto>(package, group(), epoch.into(), signer, sender).ok()
        });
        let mut messages = Vec::new();
        for proposal in removals.chain(additions) {
            proposal?.tls_serialize(&mut messages).ok()?;
        }
        let mut payload = vec![APPEND];
        VLBytes::new(messages).tls_serialize(&mut payload).ok()?;
        Some(payload)
    }
}

impl<'a> Commit<'a> {
    pub fn parse(payload: &'a [u8], channel: u64) -> Option<Self> {
        let (commit, welcome) = read::<MlsMessageIn>(payload)?;
        let commit = commit.try_into_protocol_message().ok()?;
        let welcomed = match welcome {
            [] => Vec::new(),
            _ => read::<Welcome>(welcome)?.0.secrets().iter().map(|secret| secret.new_member()).collect(),
        };
        let message = payload.get(..payload.len() - welcome.len())?;
        (commit.content_type() == ContentType::Commit && *commit.group_id() == group_id(channel)).then_some(Self {
            epoch: commit.epoch().as_u64(),
            message,
            welcome,
            welcomed,
        })
    }
}

fn group_id(channel: u64) -> GroupId {
    GroupId::from_slice(&channel.to_be_bytes())
}

/// With the bytes that follow it. In a debug build, the codec asserts that its input is not cut short.
fn read<T: DeserializeBytes>(bytes: &[u8]) -> Option<(T, &[u8])> {
    std::panic::catch_unwind(|| T::tls_deserialize_bytes(bytes).ok()).ok().flatten()
}
