//! The `delegate` tool.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use greenroom_domain::{BotKey, Outcome, Reason, Verdict, ports::ToolDescription};
use greenroom_turn::{Caller, StepState, Tool, ToolError, Work, compose};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::{
    Teams,
    follower::Follower,
    purse::Hold,
    rules::{may_delegate, may_work_on},
};

pub struct Delegate(pub Arc<Teams>);

#[derive(Deserialize)]
struct Order {
    tasks: Vec<Task>,
    side_by_side: Option<bool>,
}

#[derive(Deserialize)]
struct Task {
    member: String,
    task: String,
}

#[async_trait]
impl Tool for Delegate {
    fn describe(&self) -> ToolDescription {
        let fields = json!({
            "member": { "type": "string", "description": "One of your members" },
            "task": { "type": "string", "description": "All that it needs to know: it cannot see the conversation" },
        });
        let task = json!({ "type": "object", "properties": fields, "required": ["member", "task"] });
        let order = "Whether they work at once. Otherwise they work in turn, and each sees the reports before its own";
        let properties = json!({
            "tasks": { "type": "array", "items": task },
            "side_by_side": { "type": "boolean", "description": order },
        });
        ToolDescription {
            name: "delegate".into(),
            purpose: "Hands tasks to members of your team, and gives you their reports.".into(),
            parameters: json!({ "type": "object", "properties": properties, "required": ["tasks"] }),
            // Each tool that a member calls is put to the rules by itself.
            is_read_only: true,
        }
    }

    fn is_resumable(&self) -> bool {
        true
    }

    async fn call(&self, caller: &Caller<'_>, arguments: Value) -> Result<String, ToolError> {
        let work = caller.work.ok_or_else(|| ToolError::Refused("only a bot in a turn can delegate".into()))?;
        let Order { tasks, side_by_side } =
            serde_json::from_value(arguments).map_err(|error| ToolError::Refused(error.to_string()))?;
        let root = work.brief.fleet.bot(&work.brief.turn.key.bot).unwrap_or(&work.brief.bot.spec);
        if !(1..=root.team.max_tasks).contains(&tasks.len()) {
            return Err(ToolError::Refused(format!("give 1 to {} tasks", root.team.max_tasks)));
        }
        let members: Vec<_> = tasks.iter().map(|task| member(work, task)).collect::<Result<_, _>>()?;
        work.observer.waiting();

        // The turn's own name is the same for every call, and the brief's id has it already.
        let call = caller.call.strip_prefix(&work.brief.id()).unwrap_or(&caller.call);
        let places = Semaphore::new(root.team.fan_out);
        let report = async |position: usize, task: String| {
            let (_place, member) = (places.acquire().await, &members[position]);
            match self.assign(work, member, &format!("{call}.{position}"), &task).await {
                Ok(text) => Ok(format!("[{member} reports]\n{text}")),
                Err(why) => Err(format!("[{member} gave no report: {why}]")),
            }
        };
        let mut reports = Vec::new();
        let tasks = tasks.into_iter().map(|task| task.task).enumerate();
        if side_by_side == Some(true) {
            let running: Vec<_> = tasks.map(|(position, task)| report(position, task)).collect();
            reports = join_all(running).await;
        } else {
            for (position, task) in tasks {
                let with_earlier = format!("{task}\n\n{}", joined(&reports));
                reports.push(report(position, with_earlier.trim_end().into()).await);
            }
        }
        if reports.iter().any(Result::is_ok) { Ok(joined(&reports)) } else { Err(ToolError::Refused(joined(&reports))) }
    }
}

impl Delegate {
    /// The member's reply, or why there is none. Either way it joins the turn's account in `why`.
    async fn assign(&self, work: Work<'_>, member: &BotKey, call: &str, task: &str) -> Result<String, String> {
        let done = self.attempt(work, member, call, task).await;
        work.observer.noted(match &done {
            Ok((_, tokens)) => format!("{member}: reported, for {tokens} tokens"),
            Err(why) => format!("{member}: gave no report: {why}"),
        });
        done.map(|(text, _)| text)
    }

    async fn attempt(&self, work: Work<'_>, member: &BotKey, call: &str, task: &str) -> Result<(String, u64), String> {
        let (Teams { backstage, accounts }, leader) = (&*self.0, work.brief);
        let brief = backstage.understudy(leader, member, call, task).ok_or("it has left the file")?;
        let root = brief.fleet.bot(&brief.turn.key.bot).ok_or("its leader has left the file")?;
        let holds = backstage.store().holds().await.map_err(|error| error.to_string())?;
        may_delegate(&brief.fleet, &holds, &brief.turn, root, &brief.leaders, &brief.bot.spec)?;
        may_work_on(backstage.node(), &brief.bot.spec)?;
        let (account, limits) = (accounts.of(&brief.turn.key), &root.team);
        account.begin(&brief.part, limits)?;
        work.observer.afford().await.map_err(explain)?;
        let hold = Hold::take(backstage, root, &brief).await?;

        let follower = Follower {
            leader: work.observer,
            brief: &brief,
            task,
            account: &account,
            limits,
            deeds: Vec::new().into(),
        };
        follower.show(StepState::Running);
        let composed = compose(&brief, &follower).await;
        hold.release().await;
        let reply = composed.map_err(|error| error.to_string()).and_then(|reply| reply.map_err(explain));
        follower.show(if reply.is_ok() { StepState::Done } else { StepState::Failed });
        reply.map(|reply| (reply.as_str().into(), follower.tokens()))
    }
}

fn member(work: Work<'_>, Task { member, task }: &Task) -> Result<BotKey, ToolError> {
    let (members, wanted) = (&work.brief.bot.spec.team.members, member.trim().to_lowercase());
    let name = |key: &BotKey| work.brief.fleet.bot_or_member(key).map(|spec| spec.name.to_lowercase());
    let is_meant = |key: &&BotKey| key.as_str().to_lowercase() == wanted || name(key).as_ref() == Some(&wanted);
    match members.iter().find(is_meant) {
        Some(_) if task.trim().is_empty() => Err(ToolError::Refused(format!("the task for {member} is empty"))),
        Some(key) => Ok(key.clone()),
        None => {
            let known = members.iter().map(BotKey::as_str).collect::<Vec<_>>().join(", ");
            Err(ToolError::Refused(format!("{member} is not in your team, which has {known}")))
        }
    }
}

fn joined(reports: &[Result<String, String>]) -> String {
    reports.iter().map(|(Ok(text) | Err(text))| text.as_str()).collect::<Vec<_>>().join("\n\n")
}

fn explain(outcome: Outcome) -> String {
    match outcome {
        Outcome::Failed { reason, detail } => Verdict::silent(reason).with_detail(detail).explanation(),
        other => other.reason().unwrap_or(Reason::ModelSilent).explanation().into(),
    }
}
