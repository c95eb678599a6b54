//! A request to a feature. It is the same whether it came over `/api`, or from a command with the fleet stopped.

use super::StoreError;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ApiRequest {
    pub method: ApiMethod,
    /// The segments after `/api`, decoded.
    pub path: Vec<String>,
    pub query: Vec<(String, String)>,
    /// JSON, or a file's content.
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ApiMethod {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ApiReply {
    Json(serde_json::Value),
    /// Only ever offered as a download.
    File {
        name: String,
        bytes: Vec<u8>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum ApiError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub type ApiResult = Result<ApiReply, ApiError>;
