id: jsdoc
language: typescript
severity: error
message: an exported function needs JSDoc
rule:
  kind: export_statement
  has: { kind: function_declaration }
  not:
    follows: { kind: comment, regex: '^/\*\*' }
