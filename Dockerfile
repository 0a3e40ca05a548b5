FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/pricefold \
    && /opt/pricefold/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/pricefold /opt/pricefold
RUN useradd --system --uid 10001 --no-create-home pricefold \
    && install -d -o pricefold -m 700 /data
ENV PATH=/opt/pricefold/bin:$PATH PRICEFOLD_DATA_DIR=/data
USER pricefold
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["pricefold"]
CMD ["serve", "--host", "0.0.0.0"]
