# This image has not been built or run by the project. From the repository's root:
#   docker build -f config/Dockerfile -t bayeliff .
#   docker run -d --restart unless-stopped --stop-timeout 60 \
#       --env-file bayeliff.env -v bayeliff:/data bayeliff
# The bot then comes back after a reboot, and has time to store what it holds when it is stopped.
FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY bot /source/bot
COPY config/docker-start.sh /source/
RUN pip install --no-cache-dir /source \
    && useradd --system --create-home bayeliff \
    && install -d -o bayeliff -m 700 /data

USER bayeliff
ENV BAYELIFF_DB=/data/bayeliff.db
VOLUME /data
ENTRYPOINT ["sh", "/source/docker-start.sh"]
CMD ["run"]
