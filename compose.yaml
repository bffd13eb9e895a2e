# Serves a model on one NVIDIA GPU. See docs/containers.md.
services:
  lanewise:
    build: .
    command: [serve, "${LANEWISE_MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}", --device, cuda, --host, 0.0.0.0]
    environment: [HF_TOKEN, LANEWISE_API_KEY]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["models:/models"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/health"]
      start_period: 10m
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  models:
