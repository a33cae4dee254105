// node run.cjs MODULE DRIVER PREFIX
//
// Lets a driver work with MODULE. It prints a line with the result, and a line with the value of each
// exported global whose name starts with PREFIX.

const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");

const [file, driver, prefix] = process.argv.slice(2);
const bytes = readFileSync(file);
const compiled = new WebAssembly.Module(bytes);

// Whichever module a package asks for, it gets this one.
let instance;
WebAssembly.instantiate = async (source, imports) => {
    instance = new WebAssembly.Instance(compiled, imports);
    return source instanceof WebAssembly.Module ? instance : { module: compiled, instance };
};

const digest = (data) => `${data.length} ${createHash("sha256").update(data).digest("hex")}`;

const drivers = {
    async plain() {
        await WebAssembly.instantiate(compiled, { env: { base: 8, halve: (value) => value / 2 } });
        return instance.exports.run(40);
    },

    async esbuild() {
        globalThis.self = globalThis;
        const esbuild = require("esbuild-wasm/lib/browser.js");
        await esbuild.initialize({ wasmModule: compiled, worker: false });
        const source = "enum Side { Left = 2, Right }\nexport const far = (by: number) => by * Side.Right";
        return (await esbuild.transform(source, { loader: "ts", minify: true })).code;
    },

    async resvg() {
        const { initWasm, Resvg } = require("@resvg/resvg-wasm");
        await initWasm(compiled);
        const shapes = '<circle cx="30" cy="30" r="21" fill="teal"/><path d="M0 9Q40 70 63 2" stroke="red"/>';
        const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">${shapes}</svg>`;
        return digest(new Resvg(picture).render().asPng());
    },

    async sqlite() {
        const { Database } = await require("sql.js")({ wasmBinary: bytes });
        const numbers = "with recursive n(x) as (select 1 union all select x + 1 from n where x < 500)";
        return new Database().exec(`${numbers} select x % 7, sum(x * x), avg(x) from n group by 1`);
    },

    async webp() {
        const load = (name) => import(require.resolve(`@jsquash/webp/${name}`));
        const start = (await load("codec/enc/webp_enc_simd.js")).default;
        const encoder = await start({ wasmBinary: bytes });
        const pixels = Uint8Array.from({ length: 64 * 64 * 4 }, (_, index) => (index * index) >> 7);
        return digest(encoder.encode(pixels, 64, 64, (await load("meta.js")).defaultOptions));
    },

    async sourceMap() {
        const { SourceMapConsumer } = require("source-map");
        const map = { version: 3, sources: ["a.ts"], names: [], mappings: "AAAA,IAAE;".repeat(50) };
        return (await new SourceMapConsumer(map)).originalPositionFor({ line: 31, column: 5 });
    },
};

drivers[driver]().then((result) => {
    const counters = Object.entries(instance.exports).filter(([name]) => name.startsWith(prefix));
    const report = `${JSON.stringify(result)}\n${counters.map(([, global]) => global.value).join(" ")}\n`;
    // Go leaves timers behind, which would keep the process alive.
    process.stdout.write(report, () => process.exit(0));
});
