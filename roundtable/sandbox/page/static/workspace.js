// What the sandbox last sent, and the words for the things in it.

export const workspace = { names: {}, emoji: {}, people: [], channels: [], messages: [] };

export const nameOf = (id) => (Object.hasOwn(workspace.names, id) ? workspace.names[id] : undefined);

export const personOf = (id) => workspace.people.find((person) => person.id === id);

export function labelOf(id) {
  const channel = workspace.channels.find((each) => each.id === id);
  if (!channel) return nameOf(id);
  return channel.im ? "Roundtable" : `${channel.private ? "🔒 " : "#"}${nameOf(id)}`;
}

// A name that is not an emoji's stays as text.
export const withEmoji = (text) => text.replace(/:([a-z0-9_+-]+):(?::skin-tone-\d:)?/g, (whole, name) =>
  (Object.hasOwn(workspace.emoji, name) ? workspace.emoji[name] : whole));
