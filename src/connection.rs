//! One Web Worker that runs the engine. Dropping the connection ends the worker.

use js_sys::Uint8Array;
use streamlanes_protocol::{Reply, Request};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

pub struct Connection {
    worker: Worker,
    /// It has answered before, so silence no longer means that it is still loading.
    pub loaded: bool,
    _listener: Closure<dyn Fn(web_sys::Event)>,
}

impl Connection {
    /// `receive` gets each reply, or the reason why the worker was lost.
    pub fn open(receive: impl Fn(Result<Reply, String>) + 'static) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("assets/worker.js", &options)?;
        let listener = Closure::<dyn Fn(_)>::new(move |event: web_sys::Event| {
            receive(match event.dyn_ref::<MessageEvent>().map(MessageEvent::data) {
                None => Err("it could not be loaded".to_owned()),
                Some(data) => match data.as_string() {
                    Some(reason) => Err(reason),
                    None => Reply::decode(&Uint8Array::from(data).to_vec()),
                },
            });
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Self { worker, loaded: false, _listener: listener })
    }

    pub fn post(&self, request: &Request) -> Result<(), JsValue> {
        self.worker.post_message(&request.encode().into())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
