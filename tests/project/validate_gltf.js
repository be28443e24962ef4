// Fails if the Khronos validator has an error or a warning for any of the files.
const fs = require('fs');
const validator = require('gltf-validator');

async function main(/** @type {string[]} */ paths) {
  for (const path of paths) {
    const {issues} = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), {maxIssues: 0});
    if (issues.numErrors + issues.numWarnings === 0) continue;
    console.error(path, issues.messages.filter((message) => message.severity <= 1).slice(0, 5));
    process.exitCode = 1;
  }
  if (!process.exitCode) console.log(`The validator accepts all ${paths.length} files.`);
}

main(process.argv.slice(2));
