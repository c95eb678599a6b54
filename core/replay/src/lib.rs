//! Decides recorded messages again under another configuration, and reports what would have gone differently.
//! It reaches only the plugin host: no model, no Discord and no store.

mod decisions;
mod recording;
mod replies;

pub use decisions::{DecisionChange, decide_again};
use greenroom_domain::ports::PluginLoadError;
pub use recording::Recording;
pub use replies::{ReplyChange, shape_again};

/// Builds each distinct chain once. Returns one for each of `chains`, in their order.
async fn compile<'a, Spec: PartialEq + ?Sized + 'a, Chain: Clone>(
    chains: impl Iterator<Item = &'a Spec>,
    build: impl AsyncFn(&'a Spec) -> Result<Chain, Vec<PluginLoadError>>,
) -> Result<Vec<Chain>, Vec<PluginLoadError>> {
    let (mut distinct, mut built) = (Vec::<(&Spec, Chain)>::new(), Vec::new());
    for spec in chains {
        match distinct.iter().find(|(known, _)| *known == spec) {
            Some((_, chain)) => built.push(chain.clone()),
            None => {
                let chain = build(spec).await?;
                distinct.push((spec, chain.clone()));
                built.push(chain);
            }
        }
    }
    Ok(built)
}
