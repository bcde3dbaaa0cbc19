# `sinew describe`: the modifier types as text, Markdown or a JSON Schema.
cli_sources += files('describe.c', 'manual.c', 'schema.c')
