//! The link of the lesson or the document as a QR code, for a room to scan.

use crate::{storage::Documents, widgets::dialog};
use fast_qr::{ECL, QRBuilder};
use leptos::prelude::*;

/// The blank border that scanners need, in modules.
const QUIET_ZONE: usize = 4;
/// Codes with more modules to a side than this are hard to scan across a room.
const DENSE: usize = 121;

pub fn qr_dialog(documents: Documents, open: RwSignal<bool>) -> AnyView {
    link_dialog(move || documents.url(""), open)
}

pub fn link_dialog(url: impl Fn() -> String + Send + 'static, open: RwSignal<bool>) -> AnyView {
    dialog("Scan to open", open, move || {
        let url = url();
        let Ok(code) = QRBuilder::new(url.as_str()).ecl(ECL::L).build() else {
            let text = format!(
                "This link has {} characters, and a QR code holds at most 2,953. Use Share or save a file instead.",
                url.len()
            );
            return view! { <p>{text}</p> }.into_any();
        };
        let side = code.size;
        let dark = (0..side * side).filter(|&index| code.data[index].value());
        let path: String = dark
            .map(|index| format!("M{} {}h1v1h-1z", index % side + QUIET_ZONE, index / side + QUIET_ZONE))
            .collect();
        let is_local = ["localhost", "127.0.0.1", "[::1]"]
            .contains(&window().location().hostname().unwrap_or_default().as_str());
        view! {
            <svg class="qr" role="img" aria-label="QR code of the link" viewBox=format!("0 0 {0} {0}", side + 2 * QUIET_ZONE)>
                <path d=path />
            </svg>
            {(side > DENSE).then(|| view! { <p class="hint">"This link is long, so the code is fine-grained and may not scan from the back."</p> })}
            {is_local.then(|| view! { <p class="hint">"The link leads to this computer only. Put the site on a web host for others to open it."</p> })}
        }
        .into_any()
    })
}
