const fs = require('node:fs');

class Store {
  constructor(file) {
    this.bookmarks = JSON.parse(fs.readFileSync(file, 'utf8')).bookmarks;
  }

  // TODO: nothing is written back yet.
  add(fields) {
    const bookmark = { id: this.bookmarks.length + 1, ...fields };
    this.bookmarks.push(bookmark);
    return bookmark;
  }
}

module.exports = { Store };
