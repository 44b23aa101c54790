//! Walks the syntax tree and lists what could run, following both sides of every branch.
//!
//! This file holds the control flow. `expand` turns words into values, `invoke` turns values into
//! commands, and `nested` finds the commands inside those. `output`, `reads`, `writes` and `steps` follow
//! the data, and `flow` the exit statuses.

mod braces;
mod builtins;
mod expand;
mod flow;
mod functions;
mod invoke;
mod nested;
mod output;
mod reads;
mod scope;
mod steps;
mod traps;
mod windows;
mod writes;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use self::flow::{Flow, Outcome};
use self::scope::{Choices, Scope};
use self::steps::Steps;
use self::traps::Trap;
use super::dialect::Dialect;
use super::gap::{Budget, Gap, MAX_BYTES, STEP};
use super::script::Script;
use super::success::Doubt;
use super::syntax::{Chain, List, Node, Pipeline, Prefix, Stage, Word};
use super::value::{Stream, Value};
use super::{guess, parse};

/// How much of an overlong line is still searched for commands.
const OVERLONG_SAMPLE: usize = 16 << 10;

/// Reads `line` as if it started in `directory`, which is empty for a line of its own.
pub(super) fn analyse(
    mut line: &str,
    dialect: Dialect,
    directory: Arc<str>,
    is_tested: bool,
) -> Script {
    let mut analysis = Analysis::default();
    analysis.scope.directories = Rc::new([directory]);
    if line.len() > MAX_BYTES {
        analysis.budget.report(Gap::TooLong);
        line = (0..=OVERLONG_SAMPLE).rev().find_map(|end| line.get(..end)).unwrap_or_default();
    }
    let output = analysis.shell_text(line, &Context { dialect, is_tested, ..Context::default() });
    analysis.record_printed(&output);
    analysis.run_traps();
    analysis.script.on_success = analysis.flow.known_on_success();
    analysis.script.has_background_job = analysis.flow.has_background_job();
    analysis.uncalled_functions();
    let Analysis { mut script, mut budget, unread, flow, steps, .. } = analysis;
    (script.successes, script.steps) = (flow.successes, steps.finish());
    // A line that exceeds a limit is treated as unreadable anyway, so it needs no guess.
    if budget.gap.is_none() {
        match guess::of(unread.iter().map(|(_, text)| text.as_str())) {
            Some(guess) => script.guess = guess,
            None => budget.report(Gap::TooComplex),
        }
    }
    Script { gap: budget.gap.or(unread.into_iter().next().map(|(mistake, _)| mistake)), ..script }
}

#[derive(Default)]
struct Analysis {
    script: Script,
    budget: Budget,
    scope: Scope,
    choices: Choices,
    flow: Flow,
    steps: Steps,
    /// What the line has written to files so far, so that running such a file can be analysed too.
    files: BTreeMap<String, Arc<Stream>>,
    /// Each definition of a function, and whether it has been walked.
    definitions: Vec<(Rc<Stage>, bool)>,
    /// The latest of those definitions for each name.
    functions: BTreeMap<String, usize>,
    /// The definitions being walked, which a recursive call does not enter again.
    calls: Vec<usize>,
    /// The traps of the shell being walked.
    traps: Vec<Trap>,
    /// Each text that has a syntax error, with its first one.
    unread: Vec<(Gap, String)>,
}

/// What a command inherits from the constructs around it.
#[derive(Clone, Default)]
struct Context {
    dialect: Dialect,
    input: Option<Arc<Stream>>,
    is_captured: bool,
    is_in_bulk: bool,
    is_remote: bool,
    is_second_reading: bool,
    is_second_round: bool,
    /// It may run more than once, or be one of several readings of the same words.
    is_repeated: bool,
    /// Its status is tested, so `set -e` does not apply.
    is_tested: bool,
    is_redirected_to_file: bool,
    doubt: Doubt,
}

impl Analysis {
    fn shell_text(&mut self, text: &str, context: &Context) -> Stream {
        if !self.budget.spend(text.len()) {
            return Stream::default();
        }
        let parsed = parse::script(text, context.dialect, &mut self.budget);
        let (before, unread_before) = (self.scope.clone(), self.unread.len());
        self.unread.extend(parsed.mistake.map(|mistake| (mistake, text.to_owned())));
        // To bash, PowerShell's `$env:NAME` is the unset `$env` and then `:NAME`.
        if parsed.resembles.is_some() && self.scope.get("env", &mut self.choices).is_none() {
            self.set_variable("env", [vec![Value::default()]]);
        }
        let start = self.flow.now;
        let output = self.list(&parsed.tree, context);

        // It is unknown which shell will run the text, so the commands of both parses count.
        if let Some(dialect) = parsed.resembles {
            let parsed = parse::script(text, dialect, &mut self.budget);
            if parsed.mistake.is_none() {
                self.unread.truncate(unread_before);
            }
            let end = std::mem::replace(&mut self.flow.now, start);
            self.in_subshell(|inner| {
                inner.scope = before;
                inner.list(
                    &parsed.tree,
                    &Context { dialect, is_second_reading: true, ..context.clone() },
                )
            });
            self.flow.now = end;
        }
        output
    }

    fn list(&mut self, list: &List, context: &Context) -> Stream {
        let mut output = Stream::default();
        if list.is_empty() {
            self.flow.forget_status();
        }
        for chain in list {
            output.append(if chain.in_background {
                self.in_background(context, |analysis, context| analysis.chain(chain, context))
            } else {
                self.chain(chain, context)
            });
        }
        output
    }

    fn in_background(
        &mut self,
        context: &Context,
        walk: impl FnOnce(&mut Self, &Context) -> Stream,
    ) -> Stream {
        let (before, context) =
            (self.flow.now, Context { doubt: Doubt::Background, ..context.clone() });
        let output = self.in_subshell(|analysis| walk(analysis, &context));
        self.flow.start_job(before);
        output.approximate_if(true)
    }

    /// Walks a chain. Each pipeline sees the effects of those before it, but later commands must
    /// allow for the chain having stopped early.
    fn chain(&mut self, chain: &Chain, context: &Context) -> Stream {
        let mut output = Stream::default();
        let mut stopped_early: Option<Scope> = None;
        let mut earlier_directories = self.scope.directories.clone();
        for (index, pipeline) in chain.pipelines.iter().enumerate() {
            if index == 1 {
                stopped_early = Some(self.scope.clone());
            }
            let failed_in =
                std::mem::replace(&mut earlier_directories, self.scope.directories.clone());
            let skipped = match pipeline.is_fallback {
                true => self.flow.now.keep_failure(),
                false if index > 0 => self.flow.now.keep_success(),
                false => Outcome::default(),
            };
            let is_tested = context.is_tested || index + 1 < chain.pipelines.len();
            let context = &Context { is_tested, ..context.clone() };
            let printed = match pipeline.is_fallback {
                true => self.fallback(pipeline, failed_in, context),
                false => self.pipeline(pipeline, context),
            };
            let may_be_skipped = pipeline.is_fallback || index > 0 && is_test(&chain.pipelines[0]);
            output.append(printed.approximate_if(may_be_skipped));
            self.flow.join(skipped);
        }
        if let Some(stopped_early) = stopped_early {
            // Assume that `mkdir x && cd x` succeeds, but keep both directories after a test.
            if chain.pipelines.first().is_some_and(is_test) {
                self.scope.merge(&stopped_early, &mut self.budget);
            } else {
                self.scope.merge_variables(&stopped_early, &mut self.budget);
            }
        }
        output
    }

    /// What follows `||` may be skipped. After a `cd` that failed, it runs where that `cd` did.
    fn fallback(
        &mut self,
        pipeline: &Pipeline,
        failed_in: Rc<[Arc<str>]>,
        context: &Context,
    ) -> Stream {
        let (skipped, listed) = (self.scope.clone(), self.script.commands.len());
        self.scope.directories = failed_in.clone();
        let output = self.pipeline(pipeline, context);
        // Unlike `|| true`, `|| exit` and `|| die` do not let the line go on from there.
        let mut programs = self.script.commands[listed..].iter().map(|command| command.program());
        if Rc::ptr_eq(&self.scope.directories, &failed_in)
            && !programs.all(|program| matches!(program, "true" | ":" | "echo" | "printf"))
        {
            self.scope.directories = skipped.directories.clone();
        }
        self.scope.merge(&skipped, &mut self.budget);
        output
    }

    fn pipeline(
        &mut self,
        Pipeline { stages, prefix, .. }: &Pipeline,
        context: &Context,
    ) -> Stream {
        if *prefix == Some(Prefix::Coprocess) {
            return self
                .in_background(context, |analysis, context| analysis.stages(stages, context));
        }
        if *prefix == Some(Prefix::Not) {
            let output = self.stages(stages, &Context { is_tested: true, ..context.clone() });
            self.flow.now.negate();
            return output;
        }
        let output = self.stages(stages, context);
        // A group or a branch passes on a status that `set -e` has already let through.
        let has_own_status = stages.len() > 1
            || matches!(stages[..], [Stage { node: Node::Simple { .. } | Node::Subshell(_), .. }]);
        if has_own_status && !context.is_tested {
            self.flow.now.exit_on_error();
        }
        output
    }

    fn stages(&mut self, stages: &[Stage], context: &Context) -> Stream {
        let Some((last, earlier)) = stages.split_last() else { return Stream::default() };
        if earlier.is_empty() {
            return self.stage(last, context);
        }
        let mut piped = Context { is_captured: true, ..context.clone() };
        if context.doubt != Doubt::Background && !self.flow.has_pipefail() {
            piped.doubt = Doubt::Piped;
        }
        let (start, mut ends) = (self.flow.now, Vec::new());
        for stage in earlier {
            piped.input =
                Some(Arc::new(self.in_subshell(|analysis| analysis.stage(stage, &piped))));
            ends.push(std::mem::replace(&mut self.flow.now, start));
        }
        (piped.is_captured, piped.doubt) = (context.is_captured, context.doubt);
        let output = self.in_subshell(|analysis| analysis.stage(last, &piped));
        self.flow.end_pipeline(start, &ends);
        output
    }

    /// Walks a stage once for each combination of values that its variables may hold.
    fn stage(&mut self, stage: &Stage, context: &Context) -> Stream {
        self.deeper(|analysis| {
            let outer_choices = std::mem::take(&mut analysis.choices);
            let (before, start) = (analysis.scope.clone(), analysis.flow.now);
            let mut output = analysis.redirected(stage, context);
            while analysis.choices.advance() && analysis.budget.spend(4 * STEP) {
                let after = std::mem::replace(&mut analysis.scope, before.clone());
                let end = std::mem::replace(&mut analysis.flow.now, start);
                let again = Context { is_repeated: true, ..context.clone() };
                output.append(analysis.redirected(stage, &again).approximate_if(true));
                analysis.flow.join(end);
                analysis.scope.merge(&after, &mut analysis.budget);
            }
            analysis.choices = outer_choices;
            output
        })
    }

    fn node(&mut self, node: &Node, context: &Context) -> Stream {
        if !matches!(node, Node::Simple { .. } | Node::Group(_) | Node::Subshell(_)) {
            self.flow.forget_status();
        }
        match node {
            Node::Simple { assignments, words } => return self.simple(assignments, words, context),
            Node::Group(list) => return self.list(list, context),
            Node::Subshell(list) => return self.in_subshell(|inner| inner.list(list, context)),
            Node::Branches(arms) => return self.branches(arms, context).approximate_if(true),
            Node::While(condition, body) => {
                let tested = Context { is_tested: true, is_repeated: true, ..context.clone() };
                let mut output = self.list(condition, &tested).approximate_if(true);
                let skipped = self.scope.clone();
                output.append(self.repeated(body, context));
                self.scope.merge(&skipped, &mut self.budget);
                return output;
            }
            Node::Each { name, words, body } => return self.each(name, words, body, context),
            Node::Function { name, body } => {
                self.functions.insert(name.clone(), self.definitions.len());
                self.definitions.push((body.clone(), false));
            }
            Node::Expansions(words) => drop(self.fields(words, context)),
            Node::Values(words) => {
                let mut printed = Value::joined(&self.fields(words, context));
                printed.push_str("\n");
                return Stream::shown(printed);
            }
        }
        Stream::default()
    }

    fn branches(&mut self, arms: &[(List, List)], context: &Context) -> Stream {
        let mut output = Stream::default();
        let (mut outcomes, mut ends) = (Vec::new(), Vec::new());
        let tested = Context { is_tested: true, ..context.clone() };
        for (condition, body) in arms {
            let mut unmet = Outcome::default();
            if !condition.is_empty() {
                output.append(self.list(condition, &tested));
                unmet = self.flow.now.keep_success();
            }
            let untaken = self.scope.clone();
            output.append(self.list(body, context));
            ends.push(std::mem::replace(&mut self.flow.now, unmet));
            // An `else` has no condition, so there is no untaken path after it.
            if !condition.is_empty() {
                outcomes.push(std::mem::replace(&mut self.scope, untaken));
            }
        }
        self.flow.forget_status();
        ends.into_iter().for_each(|end| self.flow.join(end));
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
        self.repeated(body, context)
    }

    /// Walks a loop's body, and walks it again if the next round starts in another state.
    fn repeated(&mut self, body: &List, context: &Context) -> Stream {
        let context = &Context { is_repeated: true, ..context.clone() };
        self.flow.forget_status();
        let (before, skipped) = (self.scope.clone(), self.flow.now);
        let output = self.list(body, context);
        self.flow.join(skipped);
        let mut next = self.scope.clone();
        // `cd $d; …; cd ..` leaves a directory for each `d`, and another round would multiply them.
        if next.directories.len() > 1 {
            next.directories = before.directories.clone();
        }
        if !context.is_second_round && next.changes(&before) {
            let after = std::mem::replace(&mut self.scope, next);
            self.list(body, &Context { is_second_round: true, ..context.clone() });
            self.scope = after;
            self.flow.join(skipped);
        }
        self.flow.forget_status();
        output.approximate_if(true)
    }

    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = (self.scope.clone(), std::mem::take(&mut self.traps));
        let outer_flow = self.flow.enter_subshell();
        let output = walk(self);
        self.run_traps();
        self.flow.leave_subshell(outer_flow);
        (self.scope, self.traps) = outer;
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
