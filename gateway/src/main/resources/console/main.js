import { h, render } from 'preact'
import { takeTokenFromAddress } from './api/session.js'
import { App } from './pages/app.js'

takeTokenFromAddress()
addEventListener('hashchange', takeTokenFromAddress)
render(h(App, null), document.body)
