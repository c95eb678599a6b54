//! The tools that a bot lists, under the names by which a model knows them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::future::try_join_all;
use greenroom_domain::{
    ports::ToolDescription,
    spec::{BUILT_IN_TOOLS, ToolListing},
};
use greenroom_turn::{Brief, Tool, ToolSource};

use crate::{
    arguments,
    builtin::{self, BuiltIn},
    cut,
};

const LONGEST_NAME: usize = 64;

pub struct Listed {
    pub group: String,
    /// Its own, by which rules select it.
    pub name: String,
    pub offered: ToolDescription,
    pub body: Body,
}

pub enum Body {
    Own(&'static BuiltIn),
    Lent(Arc<dyn Tool>),
}

impl Listed {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.group, self.name)
    }

    pub fn is_built_in(&self) -> bool {
        BUILT_IN_TOOLS.contains(&self.group.as_str())
    }

    /// A server's word that a tool only reads counts for nothing.
    pub fn is_harmless(&self) -> bool {
        self.is_built_in() && self.offered.is_read_only
    }

    pub fn is_resumable(&self) -> bool {
        matches!(&self.body, Body::Lent(tool) if tool.is_resumable())
    }

    pub fn is_among(&self, listings: &[ToolListing]) -> bool {
        listings.iter().any(|it| it.group == self.group && it.name.as_ref().is_none_or(|name| *name == self.name))
    }
}

pub async fn gather(brief: &Brief, servers: &dyn ToolSource) -> Result<Vec<Listed>, String> {
    let listings = &brief.bot.spec.tools.listed;
    let groups: BTreeSet<&str> = listings.iter().map(|listing| listing.group.as_str()).collect();
    let groups = try_join_all(groups.into_iter().map(|name| group(name, brief, servers))).await?;
    let mut tools: Vec<Listed> = groups.into_iter().flatten().collect();
    for ToolListing { group, name } in listings {
        let names: Vec<_> = tools.iter().filter(|tool| tool.group == *group).map(|tool| tool.name.as_str()).collect();
        if let Some(name) = name.as_deref().filter(|name| !names.contains(name)) {
            let (bot, names) = (&brief.bot.spec.key, names.join(", "));
            return Err(format!(
                "`{group}` has no tool `{name}`; change the `tools` of {bot}. It has: {}",
                cut(&names, 800)
            ));
        }
    }
    tools.retain(|tool| tool.is_among(listings));
    let names = names_for(&tools.iter().map(|tool| (tool.group.as_str(), tool.name.as_str())).collect::<Vec<_>>());
    tools.iter_mut().zip(names).for_each(|(tool, name)| tool.offered.name = name);
    Ok(tools)
}

async fn group(group: &str, brief: &Brief, servers: &dyn ToolSource) -> Result<Vec<Listed>, String> {
    let listed =
        |offered: ToolDescription, body| Listed { group: group.into(), name: offered.name.clone(), offered, body };
    if let Some(own) = builtin::group(group) {
        return Ok(own.iter().map(|tool| listed(tool.describe(), Body::Own(tool))).collect());
    }
    if BUILT_IN_TOOLS.contains(&group) {
        let tools = brief.features.iter().filter(|feature| feature.name() == group).flat_map(|it| it.clone().tools());
        return Ok(tools.map(|tool| listed(tool.describe(), Body::Lent(tool))).collect());
    }
    let served = |tool: Arc<dyn Tool>| {
        let mut about = tool.describe();
        (about.name, about.purpose) = (brief.redactor.mask(&about.name), brief.redactor.mask(&about.purpose));
        about.parameters = arguments::mask(&about.parameters, &brief.redactor);
        listed(about, Body::Lent(tool))
    };
    Ok(servers.tools(group).await?.into_iter().map(served).collect())
}

pub fn find<'a>(tools: &'a [Listed], name: &str) -> Option<&'a Listed> {
    tools.iter().find(|tool| tool.offered.name == name).or_else(|| tools.iter().find(|tool| tool.full_name() == name))
}

/// As every provider takes it.
pub fn fit(name: &str) -> String {
    let letters = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    if name.is_empty() { "_".into() } else { letters.take(LONGEST_NAME).collect() }
}

/// One for each group and name, and all different.
fn names_for(tools: &[(&str, &str)]) -> Vec<String> {
    let mut uses = BTreeMap::<String, usize>::new();
    tools.iter().for_each(|(_, name)| *uses.entry(fit(name)).or_default() += 1);
    let name = |(group, name): &(&str, &str)| {
        if uses.get(&fit(name)) == Some(&1) {
            return fit(name);
        }
        let (mut chosen, mut serial) = (fit(&format!("{group}_{name}")), 1);
        let stem = cut(&chosen, LONGEST_NAME - 8).to_owned();
        while uses.contains_key(&chosen) {
            serial += 1;
            chosen = format!("{stem}_{serial}");
        }
        uses.insert(chosen.clone(), 0);
        chosen
    };
    tools.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_keeps_its_name_unless_two_clash() {
        let tools = [("a", "read"), ("b", "read"), ("c", "b_read"), ("c", "x.y"), ("c", "x y"), ("c", "né")];
        assert_eq!(names_for(&tools), ["a_read", "b_read_2", "b_read", "c_x_y", "c_x_y_2", "n_"]);
        let long = "x".repeat(70);
        let names = names_for(&[("a", &long), ("a", &format!("{long}y"))]);
        assert!(names[0] != names[1] && names.iter().all(|name| name.len() <= LONGEST_NAME));
    }
}
