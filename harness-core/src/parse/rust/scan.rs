//! Follows `mod` from a package's roots and collects its annotated items.
//!
//! The scan sees text, not what the compiler makes of it. So it refuses a primitive under `cfg`,
//! and the macros refuse one that the scan did not see.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{panic, thread};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit, Meta};

use super::helpers;
use super::imports::{attributes, collect_imports};
use super::item::{declare, name_and_attributes};
use super::manifest::{Manifest, Target};
use super::nesting::{DEEPEST_BRACKET, STACK, first_too_deep};
use crate::document::Spanned;
use crate::event::path::{normalize, slashed};
use crate::finding::{Finding, Findings, Lint, Span};
use crate::model::{Declaration, Kind};
use crate::parse::read_catalog;
use crate::source::SourceFile;

/// A link or a `#[path]` can make modules nest without end.
const DEEPEST_MODULE: usize = 32;

/// What a package's source declares.
#[derive(Debug, Default)]
pub struct Scan {
    /// The annotated items.
    pub declarations: Vec<Declaration>,
    /// How many of them, from the first, are in the library.
    pub in_library: usize,
    /// Every file that was read, relative to the project.
    pub files: BTreeSet<String>,
    /// The files that decide what the primitives are and do: those that declare one, call
    /// `harness::main!` or hold a rule's helper, and the modules that lead to them.
    pub governing: BTreeSet<String>,
    /// The binary that calls `harness::main!`.
    pub binary: Option<String>,
    /// The functions that are declared in any other binary, where the hook cannot reach them.
    pub out_of_reach: Vec<Spanned>,
    /// Mistakes that the compiler or a macro also reports, with better spans.
    pub local: Findings,
    /// Where each item that is under a `cfg` stands.
    pub conditional: Vec<Span>,
    /// Whether a file did not parse, so that items may have been missed.
    pub is_partial: bool,
}

/// Scans the library and the binaries of `manifest`, in the project at `root`.
pub fn scan(root: &Path, manifest: &Manifest, findings: &mut Findings) -> Scan {
    // The parser recurses, and the main thread's stack differs from one system to the next.
    let scanned = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK);
        builder.spawn_scoped(scope, || scan_here(root, manifest, findings)).map(|scan| scan.join())
    });
    match scanned {
        Ok(scan) => scan.unwrap_or_else(|cause| panic::resume_unwind(cause)),
        Err(_) => scan_here(root, manifest, findings),
    }
}

fn scan_here(root: &Path, manifest: &Manifest, findings: &mut Findings) -> Scan {
    let mut scanner = Scanner {
        root,
        package: &manifest.package,
        scan: Scan::default(),
        calls_main: false,
        texts: BTreeMap::new(),
        parents: BTreeMap::new(),
        functions: Vec::new(),
        findings,
    };
    // A `main!` call in the library identifies the hook's binary only if there is exactly one.
    let is_in_library = manifest.library.as_ref().is_some_and(|library| scanner.target(library))
        && manifest.binaries.len() == 1;
    scanner.scan.in_library = scanner.scan.declarations.len();
    for target in &manifest.binaries {
        let first = scanner.scan.declarations.len();
        let calls_main = scanner.target(target) || is_in_library;
        let Scan { binary, declarations, out_of_reach, .. } = &mut scanner.scan;
        if calls_main && binary.is_none() {
            *binary = Some(target.name.clone());
        } else {
            out_of_reach.extend(declarations[first..].iter().filter_map(|it| it.function.clone()));
        }
    }
    scanner.finish()
}

impl Scan {
    /// Whether the compiler or a macro finds this mistake unaided.
    pub(crate) fn reports_itself(&self, finding: &Finding) -> bool {
        self.local.iter().any(|local| local == finding)
    }

    /// What to do where no binary calls `harness::main!`.
    pub(crate) fn binary_help(&self) -> String {
        let is_taken = self.files.iter().any(|file| file.ends_with("src/main.rs"));
        let file = if is_taken { "src/bin/rules.rs" } else { "src/main.rs" };
        format!("add `{file}` with `fn main() -> std::process::ExitCode {{ harness::main!() }}`")
    }
}

struct Scanner<'a> {
    root: &'a Path,
    package: &'a str,
    scan: Scan,
    calls_main: bool,
    /// The text of each file, by its path.
    texts: BTreeMap<String, String>,
    /// The file with each module's `mod` line, by the module's path.
    parents: BTreeMap<String, String>,
    /// The name and the file of each function that the hook may run.
    functions: Vec<(String, String)>,
    findings: &'a mut Findings,
}

/// What an item inherits from the modules around it.
#[derive(Default, Clone)]
struct Scope {
    /// How many modules lie around it.
    depth: usize,
    is_conditional: bool,
    /// Attributes that a `use` brought in, by their local names.
    imported: BTreeMap<String, Kind>,
}

/// Where a module stands, and where its children's files are.
struct Module<'a> {
    file: &'a str,
    children: &'a str,
    /// What a `#[path]` in it is relative to.
    paths: &'a str,
}

impl Scanner<'_> {
    /// Scans a library or a binary, and says whether it calls `harness::main!`.
    fn target(&mut self, target: &Target) -> bool {
        self.file(&target.path, parent(&target.path), &Scope::default());
        std::mem::take(&mut self.calls_main)
    }

    fn finish(mut self) -> Scan {
        let mut pending = helpers::reached(&self.functions, &self.texts);
        pending.append(&mut self.scan.governing);
        while let Some(path) = pending.pop_first() {
            pending.extend(self.parents.remove(&path));
            self.scan.governing.insert(path);
        }
        self.scan
    }

    fn file(&mut self, path: &str, children: &str, scope: &Scope) {
        let file = match SourceFile::read(self.root, path) {
            Ok(Some(file)) => file,
            Ok(None) => return,
            Err(Finding { span, message, help, .. }) => {
                return self.report_skipped(Lint::IgnoredFile, &span, &message, &help);
            }
        };
        if !self.scan.files.insert(path.to_owned()) {
            return;
        }
        let Some(text) = self.scan.local.take(file.text(path)) else { return };
        self.texts.insert(path.to_owned(), text.clone());
        // Skip files with no attribute and no `mod`, because parsing dominates the scan's time.
        let may_declare = text.contains("harness") || !scope.imported.is_empty();
        let mut after_mod = text.split("mod").skip(1);
        if !may_declare && !after_mod.any(|rest| rest.starts_with(char::is_whitespace)) {
            return;
        }
        let tokens = without_shebang(&text).parse::<TokenStream>().map_err(syn::Error::from);
        if let Some(line) = tokens.as_ref().ok().and_then(first_too_deep) {
            let cause = format!(
                "this nests over {DEEPEST_BRACKET} brackets deep, or is too long for one expression or type"
            );
            let lint = if may_declare { Lint::UnsupportedItem } else { Lint::IgnoredFile };
            let help = "split it, or move it into a file that declares no module and no primitive";
            return self.report_skipped(lint, &Span::at(path, line, 1), &cause, help);
        }
        match tokens.and_then(syn::parse2::<syn::File>) {
            Ok(parsed) => {
                if text.contains("harness")
                    && text.contains("main!")
                    && calls_main(parsed.to_token_stream())
                {
                    self.calls_main = true;
                    self.scan.governing.insert(path.to_owned());
                }
                let scope = Scope {
                    is_conditional: scope.is_conditional || has_cfg(&parsed.attrs),
                    ..scope.clone()
                };
                let module = Module { file: path, children, paths: parent(path) };
                self.items(&parsed.items, &module, scope);
            }
            // rustc never parses a file under a false `cfg`, so that is no error. Any other file
            // may hold primitives, so mark the scan partial to keep them in the output.
            Err(error) if !scope.is_conditional => {
                self.scan.is_partial = true;
                let at = error.span().start();
                let span = Span::at(path, at.line.max(1), at.column + 1);
                let help = "make the file valid Rust";
                self.scan.local.report(Lint::InvalidSyntax, &span, error.to_string(), help);
            }
            Err(_) => {}
        }
    }

    fn report_skipped(&mut self, lint: Lint, span: &Span, cause: &str, help: &str) {
        self.findings.report(lint, span, format!("{cause}, so no primitive in it is seen"), help);
    }

    fn items(&mut self, items: &[Item], module: &Module, mut scope: Scope) {
        let inherited = std::mem::take(&mut scope.imported);
        for item in items {
            if let Item::Use(import) = item {
                collect_imports(&import.tree, &inherited, &mut scope.imported);
            }
        }
        for item in items {
            match item {
                Item::Mod(child) => self.module(child, module, &scope),
                _ => self.item(item, module.file, &scope),
            }
        }
    }

    fn module(&mut self, child: &ItemMod, module: &Module, scope: &Scope) {
        if scope.depth == DEEPEST_MODULE {
            let span = Span::at(module.file, child.ident.span().start().line, 1);
            let cause = format!("this module lies more than {DEEPEST_MODULE} deep");
            let help = "flatten the modules";
            return self.report_skipped(Lint::UnsupportedItem, &span, &cause, help);
        }
        let scope = Scope {
            depth: scope.depth + 1,
            is_conditional: scope.is_conditional || has_cfg(&child.attrs),
            ..scope.clone()
        };
        let named = path_attribute(&child.attrs).map(|path| join(module.paths, &path));
        let folder = join(module.children, &child.ident.unraw().to_string());
        match (&child.content, named) {
            (Some((_, items)), named) => {
                let folder = named.unwrap_or(folder);
                let inner = Module { file: module.file, children: &folder, paths: &folder };
                self.items(items, &inner, scope);
            }
            (None, Some(path)) => self.child(module, &path, parent(&path), &scope),
            (None, None) => {
                self.child(module, &format!("{folder}.rs"), &folder, &scope);
                self.child(module, &format!("{folder}/mod.rs"), &folder, &scope);
            }
        }
    }

    fn child(&mut self, of: &Module, path: &str, children: &str, scope: &Scope) {
        self.parents.entry(path.to_owned()).or_insert_with(|| of.file.to_owned());
        self.file(path, children, scope);
    }

    fn item(&mut self, item: &Item, path: &str, scope: &Scope) {
        let Some((name, attributes)) = name_and_attributes(item) else { return };
        for attribute in attributes {
            let Some(kind) = kind_of(attribute, scope) else { continue };
            let arguments =
                attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
            let mut local = Findings::default();
            let declaration =
                declare(kind, arguments, item, path, self.package, &mut local).declaration;
            read_catalog(vec![declaration.clone()], &mut local);
            self.scan.local.append(local);
            let is_conditional = |variant: &syn::Variant| has_cfg(&variant.attrs);
            if scope.is_conditional
                || has_cfg(attributes)
                || matches!(item, Item::Enum(stance) if stance.variants.iter().any(is_conditional))
            {
                let message = format!(
                    "`{}` is under a `cfg`, so builds could disagree about it",
                    declaration.key
                );
                let help = "move it out from under the `cfg`";
                self.findings.report(Lint::UnsupportedItem, &declaration.span, message, help);
                self.scan.conditional.push(declaration.span.clone());
            }
            if declaration.function.is_some() && kind != Kind::Tool {
                self.functions.push((name.to_string(), path.to_owned()));
            }
            self.scan.governing.insert(path.to_owned());
            self.scan.declarations.push(declaration);
        }
    }
}

/// The line break stays, so that every line keeps its number.
pub(super) fn without_shebang(text: &str) -> &str {
    let is_script = text.strip_prefix("#!").is_some_and(|rest| rest.trim_start().starts_with('/'));
    if is_script { text.trim_start_matches(|next| next != '\n') } else { text }
}

/// Whether the code invokes `main!`; a comment or a string that mentions it does not count.
fn calls_main(tokens: TokenStream) -> bool {
    let trees = Vec::from_iter(tokens);
    trees.iter().enumerate().any(|(index, tree)| match (tree, trees.get(index + 1)) {
        (TokenTree::Ident(name), Some(TokenTree::Punct(mark))) => {
            name == "main" && mark.as_char() == '!'
        }
        (TokenTree::Group(group), _) => calls_main(group.stream()),
        _ => false,
    })
}

fn kind_of(attribute: &Attribute, scope: &Scope) -> Option<Kind> {
    let segments: Vec<String> =
        attribute.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
    match segments.as_slice() {
        [name] => scope.imported.get(name).copied(),
        [facade, name] if facade == "harness" => attributes().get(name).copied(),
        _ => None,
    }
}

fn has_cfg(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        // A conditional doc comment would make the text differ between builds.
        let is_conditional_doc = attribute.path().is_ident("cfg_attr")
            && attribute.to_token_stream().to_string().contains(", doc =");
        attribute.path().is_ident("cfg")
            || (is_conditional_doc && matches!(attribute.style, syn::AttrStyle::Outer))
    })
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
            _ => None,
        },
        _ => None,
    })
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn join(folder: &str, path: &str) -> String {
    slashed(&normalize(&Path::new(folder).join(path)))
}
