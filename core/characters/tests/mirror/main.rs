//! The mirror, between a real store and real files.
#![cfg(test)]

mod damage;
mod desk;
mod erasing;
mod tabs;
mod writing;

use std::{fs, sync::Arc};

use desk::*;
use greenroom_domain::*;
use greenroom_turn::Feature;
use serde_json::json;
