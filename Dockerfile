FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap default-jdk-headless junit4 junit5 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY requirements.txt .
# PyTorch's own index has the CPU build, which is several GB smaller.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" "$(grep ^torch== requirements.txt)"
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt . \
    && useradd --create-home benchwright \
    && install -d -m 700 -o benchwright /data

USER benchwright
WORKDIR /data
ENV BENCHWRIGHT_HOME=/data/home HF_HOME=/data/models
EXPOSE 8000
ENTRYPOINT ["benchwright"]
CMD ["serve", "--host", "0.0.0.0"]
