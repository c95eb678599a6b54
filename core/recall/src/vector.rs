//! An embedding's direction, in one byte for each dimension.

/// More than any model has, and few enough that a dot product fits in 32 bits.
const MAX_DIMENSIONS: usize = u16::MAX as usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    pub(crate) values: Box<[i8]>,
    /// What gives `values` a length of 1.
    pub(crate) scale: f32,
}

impl Vector {
    /// The length of `values` does not matter. What is not a finite number counts as zero.
    pub fn new(values: &[f32]) -> Self {
        let finite = values.iter().take(MAX_DIMENSIONS).map(|&value| if value.is_finite() { value } else { 0.0 });
        let largest = finite.clone().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self::of(finite.map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    fn of(values: Box<[i8]>) -> Self {
        let squares: i32 = values.iter().map(|&value| i32::from(value).pow(2)).sum();
        Self { values, scale: if squares == 0 { 0.0 } else { (squares as f32).sqrt().recip() } }
    }

    /// The number of dimensions in two bytes, low byte first, and then a signed byte for each.
    pub fn to_bytes(&self) -> Vec<u8> {
        let dimensions = (self.values.len() as u16).to_le_bytes();
        dimensions.into_iter().chain(self.values.iter().map(|value| value.cast_unsigned())).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (dimensions, values) = bytes.split_first_chunk()?;
        let is_whole = usize::from(u16::from_le_bytes(*dimensions)) == values.len();
        is_whole.then(|| Self::of(values.iter().map(|value| value.cast_signed()).collect()))
    }

    /// The cosine, from -1 to 1. It is 0 for a vector with another number of dimensions.
    pub fn similarity(&self, other: &Self) -> f32 {
        if self.values.len() != other.values.len() {
            return 0.0;
        }
        (dot(&self.widened(), &other.values) as f32 * self.scale * other.scale).clamp(-1.0, 1.0)
    }

    pub(crate) fn widened(&self) -> Vec<i16> {
        self.values.iter().copied().map(i16::from).collect()
    }
}

/// SSE2 multiplies 16-bit numbers and adds them in pairs in one instruction, which the compiler finds in this shape.
pub(crate) fn dot(wide: &[i16], narrow: &[i8]) -> i32 {
    let product = |(&wide, &narrow): (&i16, &i8)| i32::from(wide) * i32::from(narrow);
    let ((wide, wide_rest), (narrow, narrow_rest)) = (wide.as_chunks::<32>(), narrow.as_chunks::<32>());
    let blocks = wide.iter().zip(narrow).map(|(wide, narrow)| wide.iter().zip(narrow).map(product).sum::<i32>());
    blocks.sum::<i32>() + wide_rest.iter().zip(narrow_rest).map(product).sum::<i32>()
}
