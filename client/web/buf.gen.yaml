version: v2
clean: true
inputs:
  - directory: ../../proto
    exclude_paths: [../../proto/sinew/v1/recording.proto]
plugins:
  - local: protoc-gen-es
    out: src/generated
    opt: [target=ts, import_extension=js]
