FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY retinue retinue
RUN python -m venv /opt/retinue \
    && /opt/retinue/bin/pip install --no-cache-dir --constraint requirements.txt '.[bedrock,foundry,vertex]'

FROM python:3.11-slim
COPY --from=build /opt/retinue /opt/retinue
ENV PATH=/opt/retinue/bin:$PATH
RUN install -d -o 65534 -g 65534 -m 700 /files
USER 65534:65534
EXPOSE 8000
ENTRYPOINT ["retinue"]
CMD ["api", "--host", "0.0.0.0"]
