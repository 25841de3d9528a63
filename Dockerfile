# Any Debian or Ubuntu base whose own Python is 3.10 or later serves.
ARG BASE=debian:bookworm-slim

# R, the JDK, H2O and Python. Only the pins and their installer can make this stage run again.
FROM ${BASE} AS toolchain
# For a build behind a proxy with certificates of its own. They do not stay in the image.
ARG SSL_CERT_FILE
ARG PIP_CERT
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-venv \
 && { [ -s /etc/ssl/certs/ca-certificates.crt ] || apt-get install --yes ca-certificates; } \
 && python3 -m venv /tmp/installer \
 && /tmp/installer/bin/pip install --no-cache-dir "py-rattler>=0.30,<0.31" pyyaml
COPY bridge/engines/toolchain/environment.yml bridge/engines/toolchain/installer.py docker/trim-toolchain /tmp/
RUN /tmp/installer/bin/python /tmp/installer.py /tmp/environment.yml /opt/toolchain /tmp/packages \
 && rm -r /tmp/packages \
 && sh /tmp/trim-toolchain /opt/toolchain

# The Python dependencies, on the toolchain's own interpreter.
FROM toolchain AS dependencies
ARG SSL_CERT_FILE
ARG PIP_CERT
COPY pyproject.toml /tmp/
RUN /opt/toolchain/bin/python -m venv /opt/venv \
 && /opt/venv/bin/python -c 'import tomllib; project = tomllib.load(open("/tmp/pyproject.toml", "rb"))["project"]; print(*project["dependencies"], *(name for extra in ("cluster", "xgboost") for name in project["optional-dependencies"][extra]), sep="\n")' > /tmp/requirements.txt \
 && /opt/venv/bin/pip install --no-cache-dir --no-compile --requirement /tmp/requirements.txt \
 && find /opt/venv/lib -type d -name tests -prune -exec rm -rf {} + \
 && /opt/venv/bin/python -m compileall -q -j 0 /opt/venv/lib

FROM dependencies AS package
ARG SSL_CERT_FILE
ARG PIP_CERT
# The build sees no git history. `make image` passes the version; without it, a hash of the sources stands in.
ARG VERSION
COPY pyproject.toml hatch_build.py README.md LICENSE /tmp/source/
COPY bridge /tmp/source/bridge
COPY r /tmp/source/r
COPY java /tmp/source/java
RUN { [ -z "${VERSION:-}" ] || echo "$VERSION" > /tmp/source/bridge/_version.txt; } \
 && /opt/venv/bin/pip wheel --no-cache-dir --no-deps --wheel-dir /tmp/wheel /tmp/source

FROM ${BASE} AS runtime
COPY --from=toolchain /opt/toolchain /opt/toolchain
COPY --from=dependencies /opt/venv /opt/venv
# HOME is /tmp so that any --user has one to write to.
ENV PATH=/opt/venv/bin:$PATH \
    CLINBRIDGE_TOOLCHAIN=/opt/toolchain \
    CLINBRIDGE_CACHE=/opt/cache \
    HOME=/tmp \
    LANG=C.UTF-8
COPY --from=package /tmp/wheel /opt/wheel
RUN pip install --no-cache-dir --no-index --no-deps /opt/wheel/*.whl \
 && clinbridge setup \
 && useradd --non-unique --uid 1000 --no-create-home --home-dir /tmp clinbridge \
 && install --directory --mode 1777 /work /opt/cache/datasets
USER clinbridge
WORKDIR /work
ENTRYPOINT ["clinbridge"]
CMD ["--help"]

# `--target tests` adds what the test suite needs. Mount the checkout at /work.
FROM runtime AS tests
USER root
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates chromium git \
 && pip install --no-cache-dir hatchling hypothesis odfpy openpyxl polars psutil pytest pytest-xdist
ENTRYPOINT ["pytest"]
CMD ["-n", "2", "--dist", "loadfile"]

FROM runtime
