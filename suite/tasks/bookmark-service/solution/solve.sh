#!/bin/bash
## Read the specification.
cat docs/api.html
## Read what has been written so far.
cat server.js src/routes.js src/store.js bin/service
## Look at the settings, the data and what the extension runs into.
cat config.json data/bookmarks.json logs/access.log
## See whether a copy is running already.
bin/service status
## Start with storage. Write to a second file and rename it, and change the memory only once that has worked.
cat > src/store.js <<'JS'
const fs = require('node:fs');

class Store {
  constructor(file) {
    const { nextId, bookmarks } = JSON.parse(fs.readFileSync(file, 'utf8'));
    Object.assign(this, { file, nextId, bookmarks: bookmarks.sort((a, b) => a.id - b.id) });
  }

  add(fields) {
    const bookmark = { id: this.nextId, ...fields };
    this.#commit([...this.bookmarks, bookmark], this.nextId + 1);
    return bookmark;
  }

  replace(id, fields) {
    const bookmark = { id, ...fields };
    this.#commit(this.bookmarks.map((old) => (old.id === id ? bookmark : old)));
    return bookmark;
  }

  remove(id) {
    this.#commit(this.bookmarks.filter((old) => old.id !== id));
  }

  #commit(bookmarks, nextId = this.nextId) {
    fs.writeFileSync(`${this.file}.new`, JSON.stringify({ nextId, bookmarks }, null, 2));
    fs.renameSync(`${this.file}.new`, this.file);
    Object.assign(this, { bookmarks, nextId });
  }
}

module.exports = { Store };
JS
## Give refusals one type, so that a single place turns them into answers.
cat > src/refusal.js <<'JS'
class Refusal extends Error {
  constructor(status, message, { fields, headers } = {}) {
    super(message);
    Object.assign(this, { status, fields, headers });
  }
}

module.exports = { Refusal };
JS
## Validate bodies, in the order that the specification gives.
cat > src/body.js <<'JS'
const { Refusal } = require('./refusal');

// Returns null for a body that is too large, but still drains it, so that the answer can be delivered.
async function readBody(request, maxBytes) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
  }
  return size > maxBytes ? null : Buffer.concat(chunks).toString('utf8');
}

const isTag = (tag) => typeof tag === 'string' && /^[a-z0-9-]+$/.test(tag);

function parseBookmark(text) {
  if (text === null) throw new Refusal(413, 'the body is too large');
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    throw new Refusal(400, 'the body is not JSON');
  }
  if (body === null || typeof body !== 'object' || Array.isArray(body)) throw new Refusal(400, 'the body is not an object');
  const { url, title, tags = [] } = body;
  const valid = {
    tags: Array.isArray(tags) && tags.length <= 5 && tags.every(isTag),
    title: typeof title === 'string' && title.trim() !== '' && [...title.trim()].length <= 80,
    url: typeof url === 'string' && /^https?:\/\//i.test(url) && URL.canParse(url),
  };
  const fields = Object.keys(valid).filter((name) => !valid[name]);
  if (fields.length > 0) throw new Refusal(422, 'some fields are invalid', { fields });
  return { url, title: title.trim(), tags: [...new Set(tags)].sort() };
}

module.exports = { parseBookmark, readBody };
JS
## Page by id, after filtering.
cat > src/page.js <<'JS'
const { Refusal } = require('./refusal');

function integer(query, name, fallback, least, most) {
  const text = query.get(name);
  if (text === null) return fallback;
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) throw new Refusal(400, `${name} is invalid`);
  return Number(text);
}

function page(bookmarks, query, config) {
  const limit = integer(query, 'limit', config.defaultLimit, 1, config.maxLimit);
  const after = integer(query, 'after', 0, 0, Infinity);
  const tag = query.get('tag');
  const matching = bookmarks.filter(({ id, tags }) => id > after && (tag === null || tags.includes(tag)));
  const items = matching.slice(0, limit);
  return { items, next: matching.length > limit ? items.at(-1).id : null };
}

module.exports = { page };
JS
## Now the routes. The body is read first, so that nothing can come between checking an ETag and writing.
cat > src/routes.js <<'JS'
const { createHash } = require('node:crypto');
const { parseBookmark, readBody } = require('./body');
const { page } = require('./page');
const { Refusal } = require('./refusal');

const etag = ({ id, url, title, tags }) => `"${createHash('sha256').update(JSON.stringify([id, url, title, tags])).digest('hex').slice(0, 20)}"`;
const one = (status, bookmark, headers) => ({ status, body: bookmark, headers: { ETag: etag(bookmark), ...headers } });
const notAllowed = (Allow) => new Refusal(405, 'method not allowed', { headers: { Allow } });

function route(store, config, { method, url, headers }, text) {
  const fieldsFor = (id) => {
    const fields = parseBookmark(text);
    if (store.bookmarks.some((other) => other.url === fields.url && other.id !== id)) throw new Refusal(409, 'that url is already saved');
    return fields;
  };
  const [, path, query] = /^([^?]*)\??(.*)$/.exec(url);

  if (path === '/bookmarks') {
    if (method === 'GET') return { status: 200, body: page(store.bookmarks, new URLSearchParams(query), config) };
    if (method !== 'POST') throw notAllowed('GET, POST');
    const added = store.add(fieldsFor(null));
    return one(201, added, { Location: `/bookmarks/${added.id}` });
  }

  const bookmark = store.bookmarks.find(({ id }) => path === `/bookmarks/${id}`);
  if (!bookmark) throw new Refusal(404, 'not found');
  const current = etag(bookmark);
  if (method === 'GET') return headers['if-none-match'] === current ? { status: 304, headers: { ETag: current } } : one(200, bookmark);
  if (method !== 'PUT' && method !== 'DELETE') throw notAllowed('GET, PUT, DELETE');

  const condition = headers['if-match'];
  if (condition === undefined && method === 'PUT') throw new Refusal(428, 'If-Match is required');
  if (condition !== undefined && condition !== current) throw new Refusal(412, 'the bookmark has changed');
  if (method === 'PUT') return one(200, store.replace(bookmark.id, fieldsFor(bookmark.id)));
  store.remove(bookmark.id);
  return { status: 204 };
}

function createHandler(store, config) {
  return async (request, response) => {
    let answer;
    try {
      answer = route(store, config, request, await readBody(request, config.maxBodyBytes));
    } catch (error) {
      if (!(error instanceof Refusal)) console.error(error);
      const { status, message, fields, headers } = error instanceof Refusal ? error : new Refusal(500, 'internal error');
      answer = { status, headers, body: { error: message, fields } };
    }
    response.writeHead(answer.status, { ...(answer.body && { 'Content-Type': 'application/json' }), ...answer.headers });
    response.end(answer.body && JSON.stringify(answer.body));
  };
}

module.exports = { createHandler };
JS
## Exercise it on a copy of the data: add, refuse, page, and update with and without an ETag.
cp data/bookmarks.json /tmp/trial.json
PORT=8421 DATA_FILE=/tmp/trial.json bin/service start
base=http://127.0.0.1:8421/bookmarks
show=(-sS --noproxy '*' -w ' %{http_code}\n')
tag=$(curl -sS --noproxy '*' -o /dev/null -w '%header{etag}' $base/1)
curl "${show[@]}" $base -d '{"url":"https://plays.example.test/","title":" Plays ","tags":["drama"]}' \
  --next "${show[@]}" $base -d '{"url":"nowhere","title":""}' \
  --next "${show[@]}" "$base?limit=2" \
  --next "${show[@]}" $base/1 -H "If-None-Match: $tag" \
  --next "${show[@]}" -X PUT $base/1 -d '{}' \
  --next "${show[@]}" -X PUT $base/1 -H "If-Match: $tag" -d '{"url":"https://essays.example.test/","title":"Essays"}' \
  --next "${show[@]}" -X DELETE $base/1 -H "If-Match: $tag"
bin/service stop
## The service is stopped. Check that the changes reached the copy, and not the real list.
cat /tmp/trial.json data/bookmarks.json
