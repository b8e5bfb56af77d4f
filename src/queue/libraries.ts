// These packages are loaded only once a queue is used. They are CommonJS, and in the bundle a dynamic
// import gives their named exports only through a file like this one.
export { Queue, Worker } from 'bullmq';
export { Redis } from 'ioredis';
