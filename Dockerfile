# The `lanewise` command, to run and serve models. See docs/containers.md.

FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl
COPY . /source
RUN --mount=type=cache,target=/root/.cache/lanewise /source/dev install /installed
RUN /source/scripts/runtime_files.sh /installed /opt/lanewise

FROM debian:12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home lanewise \
    && install --directory --owner lanewise /models
COPY --from=build /opt/lanewise /opt/lanewise
# The NVIDIA Container Toolkit reads the last, and mounts the host's driver.
ENV PATH=/opt/lanewise/bin:$PATH HF_HOME=/models NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER lanewise
EXPOSE 8080
ENTRYPOINT ["lanewise"]
CMD ["devices"]
