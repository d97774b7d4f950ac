version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, lll, misspell, modernize, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    lll: { line-length: 120, tab-width: 4 }
    errcheck:
      # Closing what was only read, or a test's pipe, loses nothing.
      exclude-functions:
        - (*os.File).Close
        - (io/fs.File).Close
        - (io.Closer).Close
        - (github.com/parquet-go/parquet-go.ColumnChunkValueReader).Close
    staticcheck:
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
  exclusions:
    rules:
      # avo is meant to be imported this way.
      - { path: internal/engine/simd/gen/, linters: [revive], text: dot-imports }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kernwright/kernwright]
