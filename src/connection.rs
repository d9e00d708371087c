//! One Web Worker that runs the engine. Dropping the connection ends the worker.

use js_sys::Uint8Array;
use streamlanes_protocol::{Inbox, Reply, Request};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

pub struct Connection {
    worker: Worker,
    _listener: Closure<dyn FnMut(web_sys::Event)>,
}

impl Connection {
    /// `receive` gets each reply, or the reason why the worker was lost.
    pub fn open(receive: impl Fn(Result<Reply, String>) + 'static) -> Result<Self, JsValue> {
        Self::open_script("assets/worker.js", receive)
    }

    /// For another worker that replies in the same way.
    pub fn open_script(
        url: &str,
        receive: impl Fn(Result<Reply, String>) + 'static,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(url, &options)?;
        let mut inbox = Inbox::default();
        let listener = Closure::<dyn FnMut(_)>::new(move |event: web_sys::Event| {
            let reply = match event.dyn_ref::<MessageEvent>().map(MessageEvent::data) {
                None => Err("its script failed".to_owned()),
                Some(data) => match data.as_string() {
                    Some(reason) => Err(reason),
                    None => {
                        inbox.receive(&Uint8Array::from(data).to_vec()).map_err(|error| error.to_string())
                    }
                },
            };
            if let Some(reply) = reply.transpose() {
                receive(reply);
            }
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Self { worker, _listener: listener })
    }

    pub fn post(&self, request: &Request) -> Result<(), JsValue> {
        self.post_value(&request.encode().into())
    }

    pub fn post_value(&self, message: &JsValue) -> Result<(), JsValue> {
        self.worker.post_message(message)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
