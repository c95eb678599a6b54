use greenroom_recall::Vector;
use proptest::{collection::vec, prelude::*};

#[test]
fn odd_vectors_are_like_nothing() {
    let plain = Vector::new(&[1.0, 1.0]);
    for odd in [&[][..], &[0.0, 0.0], &[f32::NAN, f32::INFINITY], &[1.0], &[1.0; 200_000]] {
        assert_eq!(Vector::new(odd).similarity(&plain), 0.0);
    }
    for extreme in [f32::MAX, 1e-30] {
        assert!(Vector::new(&[extreme; 2]).similarity(&plain) > 0.999);
    }
    let longest = Vector::new(&[1.0; 200_000]);
    assert!(Vector::from_bytes(&longest.to_bytes()).unwrap().similarity(&longest) > 0.999);
}

#[test]
fn the_stored_form_is_fixed_and_a_cut_one_is_refused() {
    let bytes = Vector::new(&[0.5, -0.5, 0.0]).to_bytes();
    assert_eq!(bytes, [3, 0, 127, 129, 0]);
    (0..bytes.len()).for_each(|length| assert_eq!(Vector::from_bytes(&bytes[..length]), None));
}

proptest! {
    #[test]
    fn rounding_keeps_the_cosine(pairs in vec((-1f32..1.0, -1f32..1.0), 20..400), likeness in -2f32..2.0) {
        let (one, other): (Vec<_>, Vec<_>) = pairs.iter().map(|&(x, y)| (x, likeness * x + y)).unzip();
        let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(x, y)| x * y).sum::<f32>();
        let exact = dot(&one, &other) / (dot(&one, &one) * dot(&other, &other)).sqrt();
        let stored = Vector::from_bytes(&Vector::new(&one).to_bytes()).unwrap();
        prop_assert!((stored.similarity(&Vector::new(&other)) - exact).abs() < 0.01);
    }
}
