FROM python:3.13-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt requirements-build.txt ./
RUN pip install --require-hashes -r requirements-build.txt \
    && python -m venv /opt/roundtable \
    && /opt/roundtable/bin/pip install --require-hashes -r requirements.txt
COPY . .
RUN python -m hatchling build --target wheel \
    && /opt/roundtable/bin/pip install --no-deps --no-index dist/*.whl

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home roundtable && install -d -o roundtable /data
COPY --from=build /opt/roundtable /opt/roundtable
ENV PATH=/opt/roundtable/bin:$PATH \
    ROUNDTABLE_DATA=/data \
    ROUNDTABLE_HTTP=0.0.0.0:3000 \
    ROUNDTABLE_METRICS=0.0.0.0:9464
# The embedded Redis, and so the spend, lives here. Name the volume to keep it: -v roundtable:/data
VOLUME /data
# Mount config.yaml and personas/ here.
WORKDIR /app
USER 10001
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 9464); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
# Everything in one container, with its Redis in /data. compose.yaml runs the parts apart.
CMD ["roundtable", "up"]
