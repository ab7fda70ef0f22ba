//! A renderer on a thread of its own, so that both sides are drawn at once.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;

use fidelis_core::error::{Error, Result};
use fidelis_source::{OpenedSource, Renderer};

type Task<'scope> = Box<dyn FnOnce(Result<&mut dyn Renderer>) + Send + 'scope>;

/// The thread ends, and its renderer with it, when the driver is dropped.
pub(super) struct Driver<'scope>(Sender<Task<'scope>>);

/// What a task will give.
pub(super) struct Pending<T>(Receiver<Result<T>>);

impl<'scope> Driver<'scope> {
    pub(super) fn spawn(scope: &'scope Scope<'scope, '_>, source: &'scope dyn OpenedSource) -> Self {
        let (tasks, inbox) = mpsc::channel::<Task>();
        scope.spawn(move || {
            let mut renderer = None;
            for task in inbox {
                match renderer.take().map_or_else(|| source.renderer(), Ok) {
                    Ok(ready) => task(Ok(renderer.insert(ready).as_mut())),
                    Err(error) => task(Err(error)),
                }
            }
        });
        Self(tasks)
    }

    /// Starts `task` on the renderer's thread.
    pub(super) fn start<T: Send + 'scope>(
        &self,
        task: impl FnOnce(&mut dyn Renderer) -> Result<T> + Send + 'scope,
    ) -> Pending<T> {
        let (answer, pending) = mpsc::channel();
        // If the thread has died the task is dropped, and `wait` reports that.
        let _ = self.0.send(Box::new(move |renderer| _ = answer.send(renderer.and_then(task))));
        Pending(pending)
    }
}

impl<T> Pending<T> {
    pub(super) fn wait(self) -> Result<T> {
        self.0
            .recv()
            .unwrap_or_else(|_| Err(Error::render("a view", "its renderer failed; please report the message above")))
    }
}
