# Debian 12, or anything made from it.
ARG BASE=debian:12-slim

FROM ${BASE} AS viewer
WORKDIR /source
COPY tools/common.sh tools/wasm.sh tools/
COPY tools/cross tools/cross
COPY client/web/package*.json client/web/
RUN bash -c 'source tools/wasm.sh && need ca-certificates "${wasm_packages[@]}" \
    && build_wasm_libraries && need_node_modules client/web'
COPY . .
RUN bash -c 'source tools/web.sh && dev_viewer /viewer'

FROM ${BASE} AS build
WORKDIR /source
# Apart from the rest, so that a change to the code does not install the packages again.
COPY tools/common.sh tools/
RUN bash -c 'source tools/common.sh && need "${build_packages[@]}"'
COPY . .
RUN meson setup /build --prefix=/usr --libdir=lib --strip -Dtests=disabled \
        -Dassets=enabled -Dclient=enabled -Dserver=enabled -Dmeshopt=enabled \
    && meson install -C /build --tags runtime \
    && tools/gather.sh /image /usr/bin/sinewd /usr/bin/sinew

FROM scratch
COPY --from=build /image /
# The authorities that TLS trusts by default, where Debian's OpenSSL looks for them.
COPY --from=viewer /etc/ssl/certs/ca-certificates.crt /usr/lib/ssl/cert.pem
COPY --from=viewer /usr/share/doc/ca-certificates/copyright /usr/share/doc/ca-certificates/
COPY --from=viewer /viewer /usr/share/sinew/viewer
USER 65532:65532
ENV PATH=/usr/bin SINEW_LISTEN=tcp://0.0.0.0:7400,ws://0.0.0.0:7401,udp://0.0.0.0:7400
EXPOSE 7400 7401 7400/udp
HEALTHCHECK --interval=10s --timeout=5s CMD ["/usr/bin/sinewd", "--probe"]
ENTRYPOINT ["/usr/bin/sinewd"]
