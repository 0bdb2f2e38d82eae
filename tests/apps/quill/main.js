import 'quill/dist/quill.snow.css';
import Quill from 'quill';

window.quill = new Quill('#editor', { theme: 'snow', placeholder: 'Write a reply' });
