// A 3D view that the pointer turns. Its coordinates are the survey's, less an offset.
import {
  type Box3,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Sphere,
  Vector2,
  type Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Vec3 } from "../types";

export class Space {
  readonly scene = new Scene();
  readonly controls: OrbitControls;
  /** Called with a ray through each click that was not a drag. */
  onPick?: (ray: Raycaster) => void;
  private readonly camera = new PerspectiveCamera(35);
  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly observer = new ResizeObserver(() => this.resize());
  private frame = 0;
  private onDraw?: () => void;

  constructor(
    private readonly element: HTMLElement,
    up: Vec3,
  ) {
    const canvas = this.renderer.domElement;
    this.camera.up.set(...up);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", () => this.redraw());
    this.renderer.setPixelRatio(window.devicePixelRatio);
    element.append(canvas);
    this.observer.observe(element);
    this.resize();

    const pressed = new Vector2();
    canvas.addEventListener("pointerdown", (event) => pressed.set(event.offsetX, event.offsetY));
    canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (pressed.distanceTo(new Vector2(offsetX, offsetY)) > 3) return;
      this.pick((2 * offsetX) / element.clientWidth - 1, 1 - (2 * offsetY) / element.clientHeight);
    });
  }

  /** The view reaches from -1 to 1, with y up. */
  pick(x: number, y: number): void {
    const ray = new Raycaster();
    this.camera.updateMatrixWorld();
    ray.setFromCamera(new Vector2(x, y), this.camera);
    this.onPick?.(ray);
  }

  /** Looks at the box from the side that `front` points to, and a little from above. */
  show(box: Box3, front: Vector3): void {
    const { center, radius } = box.getBoundingSphere(new Sphere());
    const { camera } = this;
    const side = front.clone().projectOnPlane(camera.up);
    if (side.length() < 0.1) side.set(0.1, -1, 0.1).projectOnPlane(camera.up);
    const toCamera = side
      .normalize()
      .applyAxisAngle(camera.up, 0.45)
      .addScaledVector(camera.up, 0.3)
      .addScaledVector(front, 0.5);
    const size = radius || 1;
    camera.position
      .copy(center)
      .addScaledVector(toCamera.normalize(), (3.3 * size) / Math.min(1, camera.aspect));
    camera.near = size / 200;
    camera.far = size * 200;
    camera.updateProjectionMatrix();
    this.controls.target.copy(center);
    this.controls.update();
    this.redraw();
  }

  /** Keeps the direction of the view. */
  closeIn(centre: Vector3, radius: number): void {
    const { camera, controls } = this;
    const distance = (3.3 * radius) / Math.min(1, camera.aspect);
    camera.position.sub(controls.target).setLength(distance).add(centre);
    controls.target.copy(centre);
    controls.update();
  }

  /** Lays `layer` over the picture. `onDraw` keeps it in step. */
  overlay(layer: HTMLElement, onDraw: () => void): void {
    this.element.append(layer);
    this.onDraw = onDraw;
  }

  /** In CSS pixels from the corner. Undefined outside the view. */
  onScreen(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().project(this.camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    return this.renderer
      .getSize(new Vector2())
      .multiply(new Vector2(1 + x, 1 - y))
      .divideScalar(2);
  }

  redraw(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.renderer.render(this.scene, this.camera);
      this.onDraw?.();
      this.element.dataset.triangles = `${this.renderer.info.render.triangles}`;
    });
  }

  dispose(): void {
    cancelAnimationFrame(this.frame);
    this.frame = -1;
    this.observer.disconnect();
    this.controls.dispose();
    this.renderer.forceContextLoss();
    this.element.replaceChildren();
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.element;
    this.camera.aspect = clientWidth / clientHeight;
    this.camera.updateProjectionMatrix();
    this.renderer.setSize(clientWidth, clientHeight);
    this.redraw();
  }
}
