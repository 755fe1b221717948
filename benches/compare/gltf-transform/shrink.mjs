// node shrink.mjs STEP INPUT OUTPUT: does with glTF-Transform what the step of that name does in sizes.py.
import { Logger, NodeIO, VERSION } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { compressTexture, dedup, draco, meshopt, prune, textureCompress } from "@gltf-transform/functions";
import draco3d from "draco3dgltf";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import sharp from "sharp";

const COLORS = /^(baseColor|diffuse|emissive|sheenColor|specularColor|specularGlossiness|diffuseTransmissionColor)Texture$/;
const OTHERS = new RegExp(`^(?!${COLORS.source})`);
const encode = (options) => textureCompress({ encoder: sharp, quality: 80, ...options });
const without = (name) => (document) =>
  document.getRoot().listExtensionsUsed().find((extension) => extension.extensionName === name)?.dispose();

// raypick encodes no image that is small enough already, and a lossless WebP stays lossless.
async function scale(document) {
  for (const texture of document.getRoot().listTextures()) {
    if (texture.getMimeType() === "image/ktx2" || Math.max(...texture.getSize()) <= 256) continue;
    const lossless = Buffer.from(texture.getImage().subarray(0, 4096)).includes("VP8L");
    await compressTexture(texture, { encoder: sharp, resize: [256, 256], lossless });
  }
}

const STEPS = {
  "merge and prune": [],
  Draco: [without("EXT_meshopt_compression"), draco()],
  meshopt: [without("KHR_draco_mesh_compression"), meshopt({ encoder: MeshoptEncoder })],
  "256 pixels": [scale],
  WebP: [encode({ targetFormat: "webp" })],
  JPEG: [
    encode({ targetFormat: "jpeg", slots: COLORS, chromaSubsampling: "4:2:0" }),
    encode({ targetFormat: "jpeg", slots: OTHERS, chromaSubsampling: "4:4:4" }),
  ],
};

const [step, input, output] = process.argv.slice(2);
await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const io = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.SILENT))
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({
    "draco3d.decoder": await draco3d.createDecoderModule(),
    "draco3d.encoder": await draco3d.createEncoderModule(),
    "meshopt.decoder": MeshoptDecoder,
    "meshopt.encoder": MeshoptEncoder,
  });
const document = await io.read(input);
// raypick's prune drops no node, attribute or texture that is in use.
const asRaypick = { keepLeaves: true, keepAttributes: true, keepSolidTextures: true };
await document.transform(dedup(), prune(asRaypick), ...STEPS[step]);
await io.write(output, document);
console.log(VERSION);
