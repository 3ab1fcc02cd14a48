// The studio's server, without a browser: whom it answers, and what it does to the job's files.
import assert from "node:assert/strict";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { recto } from "./browser";
import { JobFolder } from "./studio_process";

type Answer = { status?: number; body: string };

// Unlike fetch(), this sends the path and the headers as they are given.
function ask(url: string, route: string, headers = {}, body?: object): Promise<Answer> {
  const { hostname, port, pathname } = new URL(url);
  const path = route.startsWith("/") ? route : pathname + route;
  return new Promise((resolve, reject) => {
    request({ hostname, port, path, headers, method: body ? "POST" : "GET" }, async (reply) =>
      resolve({ status: reply.statusCode, body: await text(reply) }),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

async function revisionAt(url: string): Promise<string> {
  return JSON.parse((await ask(url, "status")).body).revision;
}

async function send(url: string, route: string, edit = {}): Promise<Answer> {
  return ask(url, route, {}, { revision: await revisionAt(url), ...edit });
}

const photo = "from-left.jpg";
const moveT01 = { marks: [{ photo, id: "T01", x: 10.5, y: 20.25 }] };

test("only its own page is answered", async (context) => {
  const job = new JobFolder("facade");
  const marks = job.read("marks.csv");
  const url = await job.startStudio(context);
  const { origin, port, pathname } = new URL(url);
  const status = async (route: string, headers = {}) => (await ask(url, route, headers)).status;

  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  assert.equal(await status("job", { Origin: origin }), 200);
  assert.equal(await status("job", { Host: `localhost:${port}` }), 200);
  for (const route of ["/", "/job", `/${"0".repeat(32)}/job`, `${pathname.slice(0, -2)}/job`]) {
    assert.equal(await status(route), 403, route);
  }
  assert.equal(await status("job", { Host: `other.invalid:${port}` }), 403);
  for (const Origin of ["http://other.invalid", "null", "http://127.0.0.1"]) {
    const edit = { revision: await revisionAt(url), ...moveT01 };
    assert.equal((await ask(url, "edit", { Origin }, edit)).status, 403, Origin);
  }
  assert.equal(job.read("marks.csv"), marks);
  assert.notEqual(new URL(await job.startStudio(context)).pathname, pathname);
});

test("it listens on loopback only, and shares its port with nobody", async (context) => {
  const job = new JobFolder("facade");
  const { port } = new URL(await job.startStudio(context));
  const inHex = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`\\w+(?=:${inHex} 0+:0000 0A)`, "g");

  assert.deepEqual(readFileSync("/proc/net/tcp", "utf8").match(listening), ["0100007F"]);
  assert.match(recto(["studio", job.file("job.toml"), "--port", port], 2), /cannot listen on port/);
});

test("only the job's photos and results are served", async (context) => {
  const job = new JobFolder("facade");
  recto(["run", job.file("job.toml"), "--device", "cpu"]);
  job.write("out/private.txt", "private");
  job.write("private.jpg", readFileSync(job.file(`photos/${photo}`)));
  rmSync(job.file("out/front/from-right.json"));
  symlinkSync(job.file("points.csv"), job.file("out/front/from-right.json"));
  const url = await job.startStudio(context);

  for (const route of [
    `image?photo=${photo}`,
    "output/front/from-left.json",
    "output/report.html",
  ]) {
    assert.equal((await ask(url, route)).status, 200, route);
  }
  for (const route of [
    "points.csv",
    "output/private.txt",
    "output/../points.csv",
    "output/%2e%2e%2fpoints.csv",
    `output/${job.file("points.csv")}`,
    "output/front/from-right.json",
    "image?photo=../private.jpg",
    "image?output=../private.jpg",
    "tracks?take=../points",
    `tile?photo=${photo}&level=0&column=3&row=0`,
    `tile?photo=${photo}&level=-1&column=0&row=0`,
  ]) {
    assert.equal((await ask(url, route)).status, 404, route);
  }
});

test("an edit keeps a table's title, comments, other columns and spelling", async (context) => {
  const job = new JobFolder("facade");
  const table = (...rows: string[]): string =>
    ["\uFEFFMarks of the front", "# checked in May", "Note;Point;Image;y;x", ...rows, ""].join(
      "\r\n",
    );
  const kept = ";T03;from-left;834,431;793,470";
  const before = table(
    '"worn; low";T01;from-left;870,1;297,8',
    "gone;T02;from-left;845,3;564,6",
    "# end of row one",
    kept,
  );
  job.write("marks.csv", before);
  const url = await job.startStudio(context);
  const marks = [...moveT01.marks, { photo, id: "T02" }, { photo, id: "T04", x: 3, y: 4 }];
  const after = table(
    '"worn; low";T01;from-left;20,25;10,50',
    "# end of row one",
    kept,
    ";T04;from-left;4,00;3,00",
  );

  await send(url, "edit", { marks });
  assert.equal(job.read("marks.csv"), after);
  await send(url, "undo");
  assert.equal(job.read("marks.csv"), before);
  await send(url, "redo");
  assert.equal(job.read("marks.csv"), after);
});

test("groups without roles get a column for them", async (context) => {
  const job = new JobFolder("facade");
  job.write("groups.csv", "group,id,note\n# low\nfront,T01,a\nfront,T02,\n");
  await send(await job.startStudio(context), "edit", {
    members: [{ group: "front", id: "T02", role: "check" }],
  });
  assert.equal(
    job.read("groups.csv"),
    "group,id,note,role\n# low\nfront,T01,a,control\nfront,T02,,check\n",
  );
});

test("a file is replaced whole, and keeps its permissions and links", async (context) => {
  const job = new JobFolder("facade");
  renameSync(job.file("marks.csv"), job.file("real.csv"));
  symlinkSync("real.csv", job.file("marks.csv"));
  chmodSync(job.file("real.csv"), 0o640);
  const [names, old] = [readdirSync(job.path), statSync(job.file("real.csv"))];
  await send(await job.startStudio(context), "edit", moveT01);

  const now = statSync(job.file("real.csv"));
  assert.match(job.read("real.csv"), /T01,10.50,20.25/);
  assert.notEqual(now.ino, old.ino, "it was written in place");
  assert.equal(now.mode, old.mode);
  assert.ok(lstatSync(job.file("marks.csv")).isSymbolicLink());
  assert.deepEqual(readdirSync(job.path), names);
});

test("an edit made outside is kept, by an edit and by undo", async (context) => {
  const job = new JobFolder("facade");
  const url = await job.startStudio(context);
  await send(url, "edit", moveT01);
  const revision = await revisionAt(url);
  job.replace("marks.csv", "10.50", "11.50");
  const outside = job.read("marks.csv");

  assert.equal((await ask(url, "edit", {}, { revision, ...moveT01 })).status, 409);
  assert.match((await send(url, "undo")).body, /marks.csv was changed outside/);
  assert.equal(job.read("marks.csv"), outside);
});

test("a step that cannot be carried out changes no file", async (context) => {
  const job = new JobFolder("facade");
  const [marks, toml] = [job.read("marks.csv"), job.read("job.toml")];
  const url = await job.startStudio(context);
  for (const edit of [
    { ...moveT01, job: `${toml}[` },
    { ...moveT01, members: [{ group: "front", id: "T01", role: "neither" }] },
    { ...moveT01, job: toml.replace('"marks.csv"', '"points.csv"') },
    { marks: [{ photo, id: "T01", x: "left", y: 1 }] },
  ]) {
    assert.equal((await send(url, "edit", edit)).status, 400);
    assert.deepEqual([job.read("marks.csv"), job.read("job.toml")], [marks, toml]);
  }
});

test("another program's marks are copied, and never changed", async (context) => {
  const job = new JobFolder("facade");
  const list = `EPSG:32632\n431250.3 5412300.1 212.4 297.8 870.1 ${photo} T01\n`;
  job.write("gcp_list.txt", list);
  const toml = job.read("job.toml");
  job.replace("job.toml", '"marks.csv"', '"gcp_list.txt"');
  const url = await job.startStudio(context);

  assert.match((await send(url, "edit", moveT01)).body, /another program's format/);
  await send(url, "edit", { job: toml.replace('"marks.csv"', '"copy.csv"'), marks: [] });
  assert.deepEqual(job.rows("copy.csv"), [[photo, "T01", "297.80", "870.10"]]);
  assert.equal(job.read("gcp_list.txt"), list);
});

test("a survey without a header is enough to start from", async (context) => {
  const job = new JobFolder("facade", ["photos", "points.csv"]);
  job.write(
    "station.txt",
    job
      .rows("points.csv")
      .map((row) => `${row.join(" ")}\n`)
      .join(""),
  );
  rmSync(job.file("points.csv"));
  assert.match(recto(["init", job.path]), /no header[\s\S]*recto studio/);
  const url = await job.startStudio(context);

  assert.equal(JSON.parse((await ask(url, "job")).body).points.length, 25);
  await send(url, "edit", moveT01);
  assert.equal(job.read("marks.csv"), "photo,id,x,y\nfrom-left.jpg,T01,10.50,20.25\n");
  await send(url, "undo");
  assert.ok(!existsSync(job.file("marks.csv")));
});
