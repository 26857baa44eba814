//! Queuing exports, and quitting while there are any.

use super::Session;
use crate::error::Result;
use crate::explorer::exports::Export;
use crate::explorer::workspace::Quitting;

impl Session {
    pub(super) fn queue(&mut self, export: Export) -> Result<()> {
        export.check()?;
        self.enqueue(export)
    }

    pub(super) fn resume_export(&mut self, number: u64) {
        if let Some(entry) = self.exports.entries().iter().find(|entry| entry.number == number) {
            let outcome = self.enqueue(Export::clone(&entry.export));
            self.notices.warn_of_all(outcome.err());
        }
    }

    /// While exports are unfinished the user is asked first. To quit again then is to say yes.
    pub(super) fn ask_to_quit(&mut self) {
        let may_quit = self.exports.due() == 0 || self.workspace.quitting() == Quitting::Asking;
        self.workspace.set_quitting(if may_quit { Quitting::Now } else { Quitting::Asking });
    }

    /// Takes in the queue's news. This needs no frame, so a hidden window can quit when it is done.
    pub(in crate::explorer) fn collect_exports(&mut self) {
        let news = self.exports.collect(&mut self.notices);
        if matches!(self.workspace.quitting(), Quitting::Asking | Quitting::AfterExports) {
            if news.has_bad_ending {
                // Bad news must not vanish with the window.
                self.workspace.set_quitting(Quitting::No);
            } else if news.is_idle {
                self.workspace.set_quitting(Quitting::Now);
            }
        }
    }

    fn enqueue(&mut self, export: Export) -> Result<()> {
        let output = export.output().to_owned();
        let name = export.name();
        self.exports.add(export, &mut self.notices)?;
        self.persistence.settings_mut().export.remember_folder_of(&output);
        if let position @ 2.. = self.exports.due() {
            self.notices.say(format!("{name} is number {position} in the queue"));
        }
        Ok(())
    }
}
