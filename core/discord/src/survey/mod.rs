//! What Discord says of a bot over REST alone, behind the `Surveyors` port.

mod surveying;
mod wire;

use std::sync::Arc;

use greenroom_domain::ports::{Login, Surveyor, Surveyors};

use self::surveying::Survey;
use crate::{Discord, rest::Rest, token::Token};

impl Surveyors for Discord {
    fn surveyor(&self, login: Login) -> Box<dyn Surveyor> {
        let token = Arc::new(Token::new(&login.token, login.token_env));
        Box::new(Survey(Rest::new(self.transport.http.clone(), &login.api_url, token, &self.invalid_requests)))
    }
}
