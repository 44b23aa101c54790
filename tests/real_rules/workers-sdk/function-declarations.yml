id: function-declarations
language: typescript
severity: error
message: declare it with `function`
rule:
  kind: variable_declarator
  has:
    field: value
    any: [{ kind: arrow_function }, { kind: function_expression }]
