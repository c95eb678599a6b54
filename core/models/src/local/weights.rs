//! Reads safetensors files one tensor at a time, so that loading needs little more memory than running.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use candle_core::{DType, Device, Tensor, bail};
use serde::Deserialize;
use serde_json::Value;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub(super) struct Weights(HashMap<String, Stored>);

#[derive(Deserialize)]
struct Stored {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    data_start: u64,
}

impl Weights {
    pub(super) fn open(folder: &Path, names: &BTreeSet<String>) -> Result<Self, String> {
        let mut tensors = HashMap::new();
        for name in names {
            let header = read_header(&folder.join(name));
            tensors.extend(header.map_err(|error| format!("cannot read {name}: {error}; download it again"))?);
        }
        Ok(Self(tensors))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// In the type in which it is stored.
    pub(super) fn get(&self, name: &str, shape: &[usize]) -> candle_core::Result<Tensor> {
        let Some(stored) = self.0.get(name) else { bail!("the weights lack {name}") };
        let dtype = match stored.dtype.as_str() {
            "BF16" => DType::BF16,
            "F16" => DType::F16,
            "F32" => DType::F32,
            other => bail!("{name} is stored as {other}, not as BF16, F16 or F32"),
        };
        let (start, end) = stored.data_offsets;
        let length = shape.iter().try_fold(dtype.size_in_bytes(), |bytes, size| bytes.checked_mul(*size));
        let Some(length) = length.filter(|length| stored.shape == shape && *length as u64 == end - start) else {
            bail!("{name} has the shape {:?} in {} bytes, but config.json implies {shape:?}", stored.shape, end - start)
        };
        let mut bytes = vec![0; length];
        let mut file = File::open(&stored.file)?;
        file.seek(SeekFrom::Start(stored.data_start + start))?;
        file.read_exact(&mut bytes)?;
        Tensor::from_raw_buffer(&bytes, dtype, shape, &Device::Cpu)
    }
}

fn read_header(path: &Path) -> io::Result<Vec<(String, Stored)>> {
    let mut file = File::open(path)?;
    let mut prefix = [0; 8];
    file.read_exact(&mut prefix)?;
    let header_length = u64::from_le_bytes(prefix);
    if header_length > MAX_HEADER_BYTES {
        return Err(io::Error::other("it is no safetensors file, and may be a Git LFS pointer"));
    }
    let mut header = Vec::new();
    (&mut file).take(header_length).read_to_end(&mut header)?;
    let data_start = header_length + 8;
    let data_length = file.metadata()?.len().saturating_sub(data_start);
    let mut entries: HashMap<String, Value> = serde_json::from_slice(&header)?;
    entries.remove("__metadata__");
    let locate = |(name, entry)| {
        let stored = Stored { file: path.into(), data_start, ..serde_json::from_value(entry)? };
        let (start, end) = stored.data_offsets;
        if start <= end && end <= data_length { Ok((name, stored)) } else { Err(io::Error::other("it is cut short")) }
    };
    entries.into_iter().map(locate).collect()
}
