//! Work that follows the scene on another thread. Only the answer to the latest question is waited for.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::analysis::Cancel;

/// For the application to run.
pub(crate) type Analysis = Box<dyn FnOnce() + Send>;

/// `K` is all that the answer depends on.
pub(crate) struct Background<K, T> {
    /// The latest that came. The answer is `None` if the work crashed.
    done: Option<(K, Option<Arc<T>>)>,
    running: Option<Running<K, T>>,
}

struct Running<K, T> {
    key: K,
    cancel: Cancel,
    answer: Receiver<T>,
}

impl<K, T> Drop for Running<K, T> {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

impl<K, T> Default for Background<K, T> {
    fn default() -> Self {
        Self { done: None, running: None }
    }
}

impl<K: Clone + PartialEq, T: Send + Sync + 'static> Background<K, T> {
    /// It may be to an earlier question.
    pub fn latest(&self) -> Option<&Arc<T>> {
        self.done.as_ref()?.1.as_ref()
    }

    pub fn latest_key(&self) -> Option<&K> {
        self.done.as_ref().map(|(key, _)| key)
    }

    /// Returns whether an answer has come.
    pub fn receive(&mut self) -> bool {
        let answer = match self.running.as_ref().map(|running| running.answer.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(answer) => answer.ok().map(Arc::new),
        };
        let old = std::mem::replace(&mut self.done, self.running.take().map(|running| (running.key.clone(), answer)));
        let old = old.and_then(|(_, answer)| answer);
        // Freeing a large one would stall the window.
        rayon::spawn(move || drop(old));
        true
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    /// The work to start, unless it is done or under way. It gets the latest answer, to take over what still holds.
    pub fn ask<W>(&mut self, key: K, work: impl FnOnce() -> W) -> Option<Analysis>
    where
        W: FnOnce(Option<&T>, &Cancel) -> T + Send + 'static,
    {
        self.running.take_if(|running| running.key != key);
        if self.running.is_some() || self.latest_key() == Some(&key) {
            return None;
        }
        let ((sender, answer), cancel, latest, work) = (channel(), Cancel::default(), self.latest().cloned(), work());
        self.running = Some(Running { key, cancel: cancel.clone(), answer });
        Some(Box::new(move || {
            if !cancel.is_set() {
                _ = sender.send(work(latest.as_deref(), &cancel));
            }
        }))
    }
}
