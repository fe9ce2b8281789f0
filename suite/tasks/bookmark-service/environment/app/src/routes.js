function createHandler(store, config) {
  return async (request, response) => {
    const send = (status, body) => {
      response.writeHead(status, { 'Content-Type': 'application/json' });
      response.end(JSON.stringify(body));
    };
    try {
      if (request.url !== '/bookmarks') return send(404, { error: 'not found' });
      if (request.method === 'GET') return send(200, { items: store.bookmarks.slice(0, config.defaultLimit) });
      let text = '';
      for await (const chunk of request) text += chunk;
      send(201, store.add(JSON.parse(text)));
    } catch {
      send(500, { error: 'internal error' });
    }
  };
}

module.exports = { createHandler };
