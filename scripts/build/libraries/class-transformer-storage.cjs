// class-transformer has three builds, each with a storage of its own, and the user's bundler chooses among them.
// The one in use is the one that decorators have written to.
const isUsed = (storage) => Object.values(storage).some((metadata) => metadata.size > 0);

module.exports = () => {
  let builds;
  // It is an optional peer, and bundlers let a package be missing only inside a `try`.
  try {
    builds = [
      require('class-transformer/cjs/storage.js'),
      require('class-transformer/esm5/storage.js'),
      require('class-transformer/esm2015/storage.js'),
    ];
  } catch (cause) {
    throw new Error('class-transformer is not in this bundle.', { cause });
  }
  return builds.find(({ defaultMetadataStorage }) => isUsed(defaultMetadataStorage)) ?? builds[0];
};
