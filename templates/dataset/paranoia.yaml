# yaml-language-server: $schema=schemas/paranoia.schema.json
format: 1
name: {{name}}
