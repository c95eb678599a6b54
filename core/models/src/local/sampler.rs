//! Picks each next token, under the bot's sampling settings and penalties.

use std::collections::HashMap;

use candle_core::{Device, Result, Tensor, bail};
use candle_transformers::generation::{LogitsProcessor, Sampling};
use greenroom_domain::spec::ModelSettings;
use serde_json::Value;

/// What the model's generation_config.json advises, for the settings that the fleet leaves out.
pub(super) struct Recommended {
    temperature: f64,
    top_p: f64,
    top_k: usize,
    repetition_penalty: f64,
}

impl Recommended {
    pub(super) fn read(config: &Value) -> Self {
        Self {
            temperature: config["temperature"].as_f64().unwrap_or(0.7),
            top_p: config["top_p"].as_f64().unwrap_or(0.9),
            top_k: config["top_k"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(40),
            repetition_penalty: config["repetition_penalty"].as_f64().unwrap_or(1.0),
        }
    }
}

pub(super) struct Sampler {
    processor: LogitsProcessor,
    min_p: f32,
    frequency_penalty: f32,
    presence_penalty: f32,
    repetition_penalty: f32,
    /// How often each token has come in this reply.
    counts: HashMap<u32, u32>,
}

impl Sampler {
    pub(super) fn new(settings: &ModelSettings, recommended: &Recommended) -> Self {
        let temperature = settings.temperature.unwrap_or(recommended.temperature);
        let p = settings.top_p.unwrap_or(recommended.top_p);
        let sampling = match settings.top_k.unwrap_or(recommended.top_k) {
            _ if temperature < 1e-4 || p <= 0.0 => Sampling::ArgMax,
            0 => Sampling::TopP { p, temperature },
            k => Sampling::TopKThenTopP { k, p, temperature },
        };
        let extra = |key| settings.extra.get(key).and_then(Value::as_f64);
        let repetition_penalty = extra("repetition_penalty").or(extra("repeat_penalty")).filter(|it| *it > 0.0);
        Self {
            processor: LogitsProcessor::from_sampling(settings.seed.unwrap_or_else(rand::random), sampling),
            min_p: extra("min_p").unwrap_or(0.0).min(1.0) as f32,
            frequency_penalty: settings.frequency_penalty.unwrap_or(0.0) as f32,
            presence_penalty: settings.presence_penalty.unwrap_or(0.0) as f32,
            repetition_penalty: repetition_penalty.unwrap_or(recommended.repetition_penalty) as f32,
            counts: HashMap::new(),
        }
    }

    pub(super) fn pick(&mut self, mut logits: Vec<f32>) -> Result<u32> {
        if logits.iter().any(|logit| logit.is_nan()) {
            bail!("its output is not a number, so its weights are probably damaged");
        }
        for (&token, &count) in &self.counts {
            if let Some(logit) = logits.get_mut(token as usize) {
                *logit *= if *logit > 0.0 { self.repetition_penalty.recip() } else { self.repetition_penalty };
                *logit -= self.presence_penalty + self.frequency_penalty * count as f32;
            }
        }
        let token = self.processor.sample_f(&Tensor::new(logits, &Device::Cpu)?, |chances| {
            let floor = self.min_p * chances.iter().copied().fold(0.0, f32::max);
            chances.iter_mut().filter(|chance| **chance < floor).for_each(|chance| *chance = 0.0);
        })?;
        *self.counts.entry(token).or_default() += 1;
        Ok(token)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;

    fn picks(count: usize, change: impl FnOnce(&mut ModelSettings)) -> Vec<u32> {
        let mut settings = ModelSettings { seed: Some(1), ..ModelSettings::default() };
        change(&mut settings);
        let unrestricted = Recommended::read(&json!({ "temperature": 1.0, "top_p": 1.0, "top_k": 0 }));
        let mut sampler = Sampler::new(&settings, &unrestricted);
        (0..count).map(|_| sampler.pick(vec![3.0, 2.5, 1.2, 0.1]).unwrap()).collect()
    }

    #[track_caller]
    fn check_reachable(change: impl FnOnce(&mut ModelSettings), tokens: &[u32]) {
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(picks(500, change))), tokens);
    }

    #[track_caller]
    fn check_greedy(change: impl FnOnce(&mut ModelSettings), tokens: [u32; 5]) {
        let greedy = |settings: &mut ModelSettings| {
            settings.temperature = Some(0.0);
            change(settings);
        };
        assert_eq!(picks(5, greedy), tokens);
    }

    #[test]
    fn each_setting_narrows_the_choice() {
        check_reachable(|_| (), &[0, 1, 2, 3]);
        check_reachable(|it| it.top_k = Some(3), &[0, 1, 2]);
        check_reachable(|it| it.top_p = Some(0.8), &[0, 1]);
        check_reachable(|it| it.top_p = Some(0.0), &[0]);
        check_reachable(|it| it.temperature = Some(0.0), &[0]);
        check_reachable(|it| it.extra.extend([("min_p".into(), json!(0.5))]), &[0, 1]);
    }

    #[test]
    fn presence_counts_once_and_frequency_every_time() {
        check_greedy(|it| it.presence_penalty = Some(1.0), [0, 1, 0, 0, 0]);
        check_greedy(|it| it.frequency_penalty = Some(1.0), [0, 1, 0, 1, 2]);
        check_greedy(|it| it.extra.extend([("repetition_penalty".into(), json!(3))]), [0, 1, 2, 0, 0]);
    }

    #[test]
    fn a_seed_repeats_its_choices() {
        assert_eq!(picks(50, |_| ()), picks(50, |_| ()));
        assert_ne!(picks(50, |_| ()), picks(50, |it| it.seed = Some(2)));
    }
}
