//! Walks the syntax tree and lists what could run, following both sides of every branch.
//!
//! This file holds the control flow. `expand` turns words into values, `invoke` turns values into
//! commands, `nested` finds the commands inside those, and `output` and `writes` follow the data.

mod braces;
mod builtins;
mod expand;
mod invoke;
mod nested;
mod output;
mod scope;
mod writes;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use self::scope::{Choices, Scope};
use super::gap::{Budget, Gap, MAX_BYTES, STEP};
use super::syntax::{Chain, List, Node, Pipeline, Stage, Word};
use super::value::Stream;
use super::{Script, parse};

/// How much of an overlong line is still searched for commands.
const OVERLONG_SAMPLE: usize = 16 << 10;

/// Reads `line` as if it started in `directory`, which is empty for a line of its own.
pub(super) fn analyse(mut line: &str, directory: Arc<str>) -> Script {
    let mut analysis = Analysis::default();
    analysis.scope.directories = Rc::new([directory]);
    if line.len() > MAX_BYTES {
        analysis.budget.report(Gap::TooLong);
        line = (0..=OVERLONG_SAMPLE).rev().find_map(|end| line.get(..end)).unwrap_or_default();
    }
    analysis.shell_text(line, &Context::default());
    analysis.uncalled_functions();
    Script { gap: analysis.budget.gap, ..analysis.script }
}

#[derive(Default)]
struct Analysis {
    script: Script,
    budget: Budget,
    scope: Scope,
    choices: Choices,
    /// What the line has put in files so far, so that running one of them is seen through.
    files: BTreeMap<String, Arc<Stream>>,
    /// Each definition of a function, and whether it has been walked.
    definitions: Vec<(Rc<Stage>, bool)>,
    /// The latest of those definitions for each name.
    functions: BTreeMap<String, usize>,
    /// The definitions being walked, which a recursive call does not enter again.
    calls: Vec<usize>,
}

/// What a command inherits from the constructs around it.
#[derive(Clone, Default)]
struct Context {
    input: Option<Arc<Stream>>,
    is_captured: bool,
    is_in_bulk: bool,
    is_remote: bool,
}

impl Analysis {
    fn shell_text(&mut self, text: &str, context: &Context) -> Stream {
        if !self.budget.spend(text.len()) {
            return Stream::default();
        }
        let list = parse::script(text, &mut self.budget);
        self.list(&list, context)
    }

    fn list(&mut self, list: &List, context: &Context) -> Stream {
        let mut output = Stream::default();
        for chain in list {
            output.append(if chain.in_background {
                self.in_subshell(|analysis| analysis.chain(chain, context))
            } else {
                self.chain(chain, context)
            });
        }
        output
    }

    /// What follows `&&` sees all that came before it; what follows the chain may not.
    fn chain(&mut self, chain: &Chain, context: &Context) -> Stream {
        let mut output = Stream::default();
        let mut stopped_early: Option<Scope> = None;
        for (index, pipeline) in chain.pipelines.iter().enumerate() {
            if index == 1 {
                stopped_early = Some(self.scope.clone());
            }
            let skipped = pipeline.is_fallback.then(|| self.scope.clone());
            output.append(self.pipeline(pipeline, context));
            if let Some(skipped) = skipped {
                self.scope.merge(&skipped, &mut self.budget);
            }
        }
        if let Some(stopped_early) = stopped_early {
            // `mkdir x && cd x` is expected to get to its end, but a test is expected to fail too.
            if chain.pipelines.first().is_some_and(is_test) {
                self.scope.merge(&stopped_early, &mut self.budget);
            } else {
                self.scope.merge_variables(&stopped_early, &mut self.budget);
            }
        }
        output
    }

    fn pipeline(&mut self, pipeline: &Pipeline, context: &Context) -> Stream {
        let Some((last, earlier)) = pipeline.stages.split_last() else { return Stream::default() };
        if earlier.is_empty() {
            return self.stage(last, context);
        }
        let mut piped = Context { is_captured: true, ..context.clone() };
        for stage in earlier {
            piped.input =
                Some(Arc::new(self.in_subshell(|analysis| analysis.stage(stage, &piped))));
        }
        piped.is_captured = context.is_captured;
        self.in_subshell(|analysis| analysis.stage(last, &piped))
    }

    /// Walks a stage once for each combination of values that its variables may hold.
    fn stage(&mut self, stage: &Stage, context: &Context) -> Stream {
        self.deeper(|analysis| {
            let outer_choices = std::mem::take(&mut analysis.choices);
            let before = analysis.scope.clone();
            let mut output = analysis.redirected(stage, context);
            while analysis.choices.advance() && analysis.budget.spend(4 * STEP) {
                let after = std::mem::replace(&mut analysis.scope, before.clone());
                output.append(analysis.redirected(stage, context));
                analysis.scope.merge(&after, &mut analysis.budget);
            }
            analysis.choices = outer_choices;
            output
        })
    }

    fn node(&mut self, node: &Node, context: &Context) -> Stream {
        match node {
            Node::Simple { assignments, words } => return self.simple(assignments, words, context),
            Node::Group(list) => return self.list(list, context),
            Node::Subshell(list) => return self.in_subshell(|inner| inner.list(list, context)),
            Node::Branches(arms) => return self.branches(arms, context),
            Node::Each { name, words, body } => return self.each(name, words, body, context),
            Node::Function { name, body } => {
                self.functions.insert(name.clone(), self.definitions.len());
                self.definitions.push((body.clone(), false));
            }
            Node::Expansions(words) => drop(self.fields(words, context)),
        }
        Stream::default()
    }

    fn branches(&mut self, arms: &[(List, List)], context: &Context) -> Stream {
        let mut output = Stream::default();
        let mut outcomes = Vec::new();
        for (condition, body) in arms {
            output.append(self.list(condition, context));
            let untaken = self.scope.clone();
            output.append(self.list(body, context));
            // An `else` has no condition, and leaves no way round it.
            if !condition.is_empty() {
                outcomes.push(std::mem::replace(&mut self.scope, untaken));
            }
        }
        for outcome in &outcomes {
            self.scope.merge(outcome, &mut self.budget);
        }
        output
    }

    fn each(&mut self, name: &str, words: &[Word], body: &List, context: &Context) -> Stream {
        // Gathering every possible value first means that the body is walked once.
        let outer_choices = std::mem::take(&mut self.choices);
        let mut values = self.fields(words, context);
        while self.choices.advance() && self.budget.spend(STEP) {
            values.append(&mut self.fields(words, context));
        }
        self.choices = outer_choices;
        self.set_variable(name, values.into_iter().map(|value| vec![value]));
        self.list(body, context)
    }

    fn call(&mut self, definition: usize, context: &Context) -> Stream {
        if self.calls.contains(&definition) {
            return Stream::default();
        }
        self.definitions[definition].1 = true;
        let body = self.definitions[definition].0.clone();
        self.calls.push(definition);
        let output = self.stage(&body, context);
        self.calls.pop();
        output
    }

    /// The shell may outlive the line, so a function that it only defines could still run.
    fn uncalled_functions(&mut self) {
        let mut definition = 0;
        while let Some((_, is_walked)) = self.definitions.get(definition) {
            if !is_walked {
                self.in_subshell(|analysis| analysis.call(definition, &Context::default()));
            }
            definition += 1;
        }
    }

    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = self.scope.clone();
        let output = walk(self);
        self.scope = outer;
        output
    }

    /// Runs `walk` one level deeper, unless that is past a limit.
    fn deeper(&mut self, walk: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if !self.budget.descend() {
            return Stream::default();
        }
        let output = walk(self);
        self.budget.ascend();
        output
    }
}

fn is_test(pipeline: &Pipeline) -> bool {
    use super::syntax::Part::{Bare, Quoted};
    let Some(Stage { node: Node::Simple { words, .. }, .. }) = pipeline.stages.last() else {
        return true;
    };
    matches!(
        words.first().map(Vec::as_slice),
        Some([Bare(name) | Quoted(name)]) if ["[", "[[", "test", "false", "grep"].contains(&&**name)
    )
}
