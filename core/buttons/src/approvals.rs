//! From a request for approval to its card, and from the card's ending to the answer.

use greenroom_domain::{
    ChannelId, Turn,
    ports::{StoreResult, Upload},
    spec::ChannelMode,
};
use greenroom_output::{cut, units};
use greenroom_turn::{Approval, ApprovalRequest};

use crate::{
    board::Board,
    card::{Body, Card, Ending, digest, may_approve, may_approve_by_id},
    look::{ATTACHMENT, DETAIL, LABEL, TITLE},
    text::{legible, plain, unfenced},
};

const MOST_OPTIONS: usize = 5;

impl Board {
    pub async fn approval(&self, request: ApprovalRequest) -> Result<Approval, String> {
        let ApprovalRequest { key, requester, options, .. } = &request;
        if !(1..=MOST_OPTIONS).contains(&options.len()) {
            return Err(format!("a card takes 1 to {MOST_OPTIONS} options, and this has {}", options.len()));
        }
        // An answer holds only for what was shown, even if something else is asked under the same key.
        let id = digest(key) + &digest(&format!("{:?}", (&request.title, &request.detail, options)));
        self.withdraw(key, Some(&id)).await.map_err(|error| error.to_string())?;

        let fleet = self.backstage.fleet();
        let turn = match &request.turn {
            Some(turn) => self.live_turn(turn).await.map_err(|error| error.to_string())?,
            None => None,
        };
        let asker = turn.as_ref().and_then(|turn| turn.on_behalf_of.as_ref()).filter(|it| Some(it.id()) == *requester);
        let can_answer = requester.is_some_and(|person| may_approve_by_id(&fleet, person, *requester))
            || asker.is_some_and(|asker| may_approve(&fleet, asker, *requester));
        let channel = match self.get(&id) {
            Some(card) => card.channel,
            None => self.venue(&request, turn.as_ref(), can_answer)?,
        };
        let (body, files) = self.shown(&request);
        let lasts = fleet.tools.approvals.expire_after;
        let card = Card {
            turn: request.turn.clone(),
            owner: *requester,
            pings: self.pings(*requester, can_answer),
            ..Card::new(id, request.bot.clone(), channel, body, self.backstage.now(), lasts)
        };
        match self.ask(card, files).await?.ending {
            Some(Ending::Picked { option, by }) if option < options.len() => {
                Ok(Approval::Chosen { option: options[option].clone(), by })
            }
            Some(Ending::Expired) => Ok(Approval::Expired),
            _ => Err("the card was withdrawn".into()),
        }
    }

    pub async fn withdraw(&self, key: &str, except: Option<&str>) -> StoreResult<()> {
        self.catch_up().await?;
        let prefix = digest(key);
        for card in self.select(|card| card.is_open() && card.id.starts_with(&prefix) && except != Some(&card.id)) {
            self.end(&card.id, Ending::Withdrawn).await?;
        }
        Ok(())
    }

    /// No operator sees another's DM.
    fn venue(&self, request: &ApprovalRequest, turn: Option<&Turn>, can_answer: bool) -> Result<ChannelId, String> {
        if can_answer || !turn.is_some_and(|turn| turn.reply_place.is_dm()) {
            return Ok(request.channel);
        }
        let (fleet, link) = (self.backstage.fleet(), self.backstage.link(&request.bot));
        let mut ops = fleet.channels.iter().filter(|it| it.mode == ChannelMode::Ops).map(|it| it.id);
        let why = "nobody in this DM may approve; add an `ops` channel that the bot can post in, or set `approvals`";
        ops.find(|ops| link.as_ref().is_some_and(|link| link.can_post(*ops))).ok_or_else(|| why.into())
    }

    /// Whatever does not fit the card goes into a file, whole.
    fn shown(&self, request: &ApprovalRequest) -> (Body, Vec<Upload>) {
        let redactor = self.backstage.redactor();
        let read = |text: &str| legible(&redactor.mask(text));
        let (title, mut detail) = (read(&request.title), read(&request.detail));
        if title.trim().contains('\n') || units(&plain(&title, usize::MAX)) > TITLE {
            detail = format!("{title}\n\n{detail}");
        }
        let is_attached = units(&unfenced(&detail)) > DETAIL;
        let file = is_attached.then(|| Upload { name: ATTACHMENT.into(), bytes: detail.as_bytes().into() });
        let options = request.options.iter().map(|it| (cut(&read(&it.label), LABEL), it.allows)).collect();
        let (title, detail) = (cut(&title, TITLE), cut(&detail, DETAIL));
        (Body::Approval { title, detail, is_attached, options }, Vec::from_iter(file))
    }
}
