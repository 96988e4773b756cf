# From the top of the repository: docker build -f deploy/Dockerfile -t fedplan .
FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/install-packages deploy/install-packages
RUN deploy/install-packages dpkg-dev
COPY . .
RUN cmake -S . -B /build -G Ninja -DBUILD_TESTING=OFF && cmake --build /build && strip /build/fedplan

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libmicrohttpd12 libjansson4 libhwloc15 libhiredis0.14 \
        libyaml-0-2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/fedplan /usr/local/bin/fedplan
USER 65532:65532
# Each IPv6 and IPv4 address.
ENV FEDPLAN_HOST=::
EXPOSE 8080
ENTRYPOINT ["fedplan"]
