const http = require('node:http');
const path = require('node:path');
const config = require('./config.json');
const { createHandler } = require('./src/routes');
const { Store } = require('./src/store');

const store = new Store(process.env.DATA_FILE ?? path.join(__dirname, 'data/bookmarks.json'));
const server = http.createServer(createHandler(store, config));
server.listen(Number(process.env.PORT ?? config.port), '127.0.0.1', () => {
  console.log(`listening on ${server.address().port}`);
});
