// Reads a JSON list of glTF files from standard input, and prints the validator's errors for each.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

async function errorsOf(file) {
  const sideFile = async (uri) => fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(uri)));
  try {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
      externalResourceFunction: async (uri) => new Uint8Array(await sideFile(uri)),
      maxIssues: 0,
    });
    return report.issues.messages.filter((issue) => issue.severity === 0);
  } catch (error) {
    return [{ code: "UNREADABLE", message: String(error) }];
  }
}

(async () => {
  const errors = [];
  for (const file of JSON.parse(fs.readFileSync(0, "utf8"))) {
    errors.push(await errorsOf(file));
  }
  console.log(JSON.stringify(errors));
})();
