'use client';
import { useEffect, useState } from 'react';

export default function Home() {
  const [likes, setLikes] = useState(0);
  const [isHydrated, setHydrated] = useState(false);
  useEffect(() => setHydrated(true), []);
  return <main><h1>Home</h1><button disabled={!isHydrated} onClick={() => setLikes(likes + 1)}>Likes: {likes}</button></main>;
}
