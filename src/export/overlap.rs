//! Two stages of an export, side by side.

use crate::error::{Error, Result};
use std::sync::mpsc::{self, Receiver};

/// Hands on an item. It fails once the next stage has given up.
pub type Sink<'a, T> = dyn FnMut(T) -> Result<()> + 'a;

/// Runs `produce` on a thread of its own, up to `ahead` items ahead of `consume`. If it fails, its
/// error is the last item.
pub fn overlap<T: Send, Outcome>(
    ahead: usize,
    produce: impl FnOnce(&mut Sink<'_, T>) -> Result<()> + Send,
    consume: impl FnOnce(Receiver<Result<T>>) -> Result<Outcome>,
) -> Result<Outcome> {
    std::thread::scope(|scope| {
        let (sender, items) = mpsc::sync_channel(ahead);
        scope.spawn(move || {
            let produced = produce(&mut |item| sender.send(Ok(item)).map_err(|_| Error::Cancelled));
            _ = produced.map_err(|error| sender.send(Err(error)));
        });
        consume(items)
    })
}
