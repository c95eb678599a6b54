pub(super) fn read(bytes: &[u8]) -> Result<String, String> {
    let document = lopdf::Document::load_mem(bytes).map_err(|error| format!("is a damaged PDF: {error}"))?;
    let pages: Vec<_> = document.get_pages().into_keys().collect();
    document.extract_text(&pages).map_err(|error| format!("is a damaged PDF: {error}"))
}
