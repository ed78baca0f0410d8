# From the root of a clone: docker build --file deploy/Dockerfile --tag trapline .

FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
ENV NODE_ENV=production
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/collectors /app/collectors
COPY --from=build /app/starter /app/starter
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/trapline && install -d -o node -g node /data

# The image's own "node" user, by number so that Kubernetes can see that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 4317 4318
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4318/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["trapline"]
# Beyond loopback it refuses to start without a token, such as TRAPLINE_TOKEN.
CMD ["serve", "--host", "0.0.0.0"]
